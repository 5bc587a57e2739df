package io.cellbus.pubsub.log;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The message ids of one batch, as stored beside it: for each, 96 bits of its MurmurHash3 x64 128-bit hash and the
 * record's index. A new owner rebuilds the dedup window from these without reading any payload.
 */
final class IdList {
    static final IdList EMPTY = new IdList(new byte[0]);

    private static final HashFunction MURMUR3 = Hashing.murmur3_128();
    private static final int HASH_BYTES = 12;
    private static final int ENTRY_BYTES = HASH_BYTES + Integer.BYTES;

    private final ByteBuffer entries;

    IdList(byte[] entries) {
        this.entries = ByteBuffer.wrap(entries);
    }

    int size() {
        return entries.capacity() / ENTRY_BYTES;
    }

    long hashHigh(int entry) {
        return entries.getLong(entry * ENTRY_BYTES);
    }

    int hashLow(int entry) {
        return entries.getInt(entry * ENTRY_BYTES + Long.BYTES);
    }

    int recordIndex(int entry) {
        return entries.getInt(entry * ENTRY_BYTES + HASH_BYTES);
    }

    @SuppressWarnings("ByteBufferBackingArray") // It wraps the whole array.
    byte[] bytes() {
        return entries.array();
    }

    static final class Builder {
        private byte[] entries = EMPTY.bytes();
        private int length;

        void add(int recordIndex, byte[] array, int start, int idLength) {
            if (length == entries.length) {
                entries = Arrays.copyOf(entries, Math.max(ENTRY_BYTES, 2 * length));
            }
            MURMUR3.hashBytes(array, start, idLength).writeBytesTo(entries, length, HASH_BYTES);
            ByteBuffer.wrap(entries).putInt(length + HASH_BYTES, recordIndex);
            length += ENTRY_BYTES;
        }

        IdList build() {
            return length == 0 ? EMPTY : new IdList(Arrays.copyOf(entries, length));
        }
    }
}
