package io.cellbus.api.batch;

import com.google.protobuf.ByteOutput;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Part of an array that nobody changes any more. The codecs, hashes and parsers all want arrays. */
@SuppressWarnings("ArrayRecordComponent") // Regions are never compared.
public record Region(byte[] array, int start, int length) {

    public static Region of(byte[] array) {
        return new Region(array, 0, array.length);
    }

    /** Shares the string's array where it has just one. */
    public static Region of(ByteString bytes) {
        ArrayCatcher catcher = new ArrayCatcher();
        try {
            UnsafeByteOperations.unsafeWriteTo(bytes, catcher);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Region caught = catcher.caught;
        return caught != null && caught.length == bytes.size() ? caught : of(bytes.toByteArray());
    }

    public int end() {
        return start + length;
    }

    public Region slice(int from, int sliceLength) {
        return new Region(array, start + from, sliceLength);
    }

    /** A copy if this region would keep a much larger array alive. */
    public Region compact() {
        return length >= array.length - array.length / 4 ? this : of(Arrays.copyOfRange(array, start, end()));
    }

    public ByteString toByteString() {
        return UnsafeByteOperations.unsafeWrap(array, start, length);
    }

    public ByteBuffer toByteBuffer() {
        return ByteBuffer.wrap(array, start, length);
    }

    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to wrap an array without copying it.
    public Buffer toBuffer() {
        return Buffer.buffer(Unpooled.wrappedBuffer(array, start, length));
    }

    /** Protobuf lends out a string's array in this one way. */
    private static final class ArrayCatcher extends ByteOutput {
        private @Nullable Region caught;

        @Override
        public void writeLazy(byte[] value, int offset, int length) {
            caught = new Region(value, offset, length);
        }

        @Override
        public void writeLazy(ByteBuffer value) {}

        @Override
        public void write(byte value) {}

        @Override
        public void write(byte[] value, int offset, int length) {}

        @Override
        public void write(ByteBuffer value) {}
    }
}
