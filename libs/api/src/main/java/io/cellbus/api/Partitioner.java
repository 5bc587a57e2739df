package io.cellbus.api;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;

/** The documented hash: MurmurHash3 x86 32-bit with seed 0, taken unsigned, modulo the number of partitions. */
public final class Partitioner {
    /** The message may go to any partition. */
    public static final int ANY = -1;

    private static final HashFunction MURMUR3 = Hashing.murmur3_32_fixed();

    private Partitioner() {}

    /** By the key, else by what the message is deduplicated on, else {@link #ANY}. */
    public static int partitionOf(Message message, int partitions) {
        if (partitions == 1) {
            return 0;
        }
        ByteString hashed = message.key() != null ? message.key() : message.source();
        if (hashed == null && message.id() != null) {
            hashed = ByteString.copyFromUtf8(message.id());
        }
        return hashed == null ? ANY : partitionOf(hashed.toByteArray(), 0, hashed.size(), partitions);
    }

    public static int partitionOf(byte[] bytes, int start, int length, int partitions) {
        return Integer.remainderUnsigned(MURMUR3.hashBytes(bytes, start, length).asInt(), partitions);
    }
}
