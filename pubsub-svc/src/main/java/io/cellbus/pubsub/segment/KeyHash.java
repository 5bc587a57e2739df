package io.cellbus.pubsub.segment;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import java.nio.ByteBuffer;

/** 96 bits of a key's MurmurHash3 x64 128-bit hash. */
public record KeyHash(long high, int low) {
    private static final HashFunction MURMUR3 = Hashing.murmur3_128();

    public static KeyHash of(Region key) {
        ByteBuffer hash = ByteBuffer.wrap(
                MURMUR3.hashBytes(key.array(), key.start(), key.length()).asBytes());
        return new KeyHash(hash.getLong(), hash.getInt());
    }

    public static KeyHash of(RecordReader record) {
        return of(new Region(record.array(), record.start(Field.KEY), record.length(Field.KEY)));
    }

    /** Which of a power of two of equal ranges a hash lies in. */
    static int rangeOf(long high, int ranges) {
        return (int) (((high >>> 32) * ranges) >>> 32);
    }
}
