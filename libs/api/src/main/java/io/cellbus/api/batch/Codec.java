package io.cellbus.api.batch;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.cellbus.api.Reason;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/** How a batch's records are compressed. The ordinals are part of the batch format. */
public enum Codec {
    NONE,
    LZ4,
    ZSTD;

    private static final int ZSTD_LEVEL = 3;

    int maxCompressedLength(int length) {
        return switch (this) {
            case NONE -> length;
            case LZ4 -> Lz4.FACTORY.fastCompressor().maxCompressedLength(length);
            case ZSTD -> (int) Zstd.compressBound(length);
        };
    }

    /** Returns the compressed length. */
    int compress(byte[] from, int start, int length, byte[] to, int toStart) {
        int room = to.length - toStart;
        return switch (this) {
            case NONE -> throw new IllegalStateException("Uncompressed records stay where they are.");
            case LZ4 -> Lz4.FACTORY.fastCompressor().compress(from, start, length, to, toStart, room);
            case ZSTD -> (int) Zstd.compressByteArray(to, toStart, room, from, start, length, ZSTD_LEVEL);
        };
    }

    Region decompress(Region from, int expectedLength) {
        if (this == NONE) {
            return requireLength(from, from.length(), expectedLength);
        }
        byte[] to = new byte[expectedLength];
        try {
            long length = this == LZ4
                    ? Lz4.FACTORY
                            .safeDecompressor()
                            .decompress(from.array(), from.start(), from.length(), to, 0, to.length)
                    : Zstd.decompressByteArray(to, 0, to.length, from.array(), from.start(), from.length());
            return requireLength(Region.of(to), length, expectedLength);
        } catch (LZ4Exception | ZstdException e) {
            throw Reason.CORRUPT_BATCH.because("The batch does not decompress as " + this + ".", e);
        }
    }

    private static Region requireLength(Region records, long length, int expectedLength) {
        if (length != expectedLength) {
            throw Reason.CORRUPT_BATCH.because(
                    "The batch's records take " + length + " bytes, but its header says " + expectedLength + ".");
        }
        return records;
    }

    /** Loads on first use, as it unpacks a JNI library. */
    private static final class Lz4 {
        static final LZ4Factory FACTORY = load();

        /** LZ4Factory.fastestInstance passes over JNI under any class loader but the system's, so in every server. */
        private static LZ4Factory load() {
            try {
                return LZ4Factory.nativeInstance();
            } catch (LinkageError | RuntimeException | AssertionError noLibraryHere) {
                return LZ4Factory.safeInstance();
            }
        }
    }
}
