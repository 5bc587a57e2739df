package io.cellbus.api.grpc;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects what protobuf writes without copying the batches in it. Protobuf reuses its own buffer, so only a write
 * that is longer than that buffer can be kept as it is; such a write is the immutable content of a field.
 */
final class Pieces extends OutputStream {
    static final int BUFFER_BYTES = 1024;

    private final List<ByteBuf> pieces = new ArrayList<>();

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] array, int start, int length) {
        pieces.add(
                length > BUFFER_BYTES
                        ? Unpooled.wrappedBuffer(array, start, length)
                        : Unpooled.copiedBuffer(array, start, length));
    }

    ByteBuf joined() {
        return Unpooled.wrappedBuffer(pieces.toArray(ByteBuf[]::new));
    }
}
