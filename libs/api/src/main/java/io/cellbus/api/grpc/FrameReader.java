package io.cellbus.api.grpc;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Cuts an HTTP/2 body into gRPC messages. It announces each message's size before it takes memory for it, which
 * the gRPC libraries do not, and which is what lets a server refuse work that it has no room for. For one thread.
 */
public final class FrameReader {
    private final int maxBytes;
    private final IntConsumer announced;
    private final Consumer<byte[]> completed;
    private final byte[] prefix = new byte[Frames.PREFIX_BYTES];
    private byte[] filling = prefix;
    private int filled;

    /** Either callback may throw, which ends the use of this reader. */
    public FrameReader(int maxBytes, IntConsumer announced, Consumer<byte[]> completed) {
        this.maxBytes = maxBytes;
        this.announced = announced;
        this.completed = completed;
    }

    public void read(Buffer chunk) {
        int position = 0;
        while (position < chunk.length() || filled == filling.length) {
            int length = Math.min(chunk.length() - position, filling.length - filled);
            chunk.getBytes(position, position + length, filling, filled);
            position += length;
            filled += length;
            if (filled == filling.length) {
                advance();
            }
        }
    }

    /** Whether part of a message has arrived and the rest has not. */
    public boolean inMessage() {
        return filled > 0 || !inPrefix();
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean inPrefix() {
        return filling == prefix;
    }

    private void advance() {
        filled = 0;
        if (!inPrefix()) {
            byte[] body = filling;
            filling = prefix;
            completed.accept(body);
            return;
        }
        if (prefix[0] != 0) {
            throw Reason.UNSUPPORTED_ENCODING.because("gRPC compression is not supported; compress batches instead.");
        }
        int size = ByteBuffer.wrap(prefix).getInt(1);
        Limits.requireBytes("The gRPC message", Integer.toUnsignedLong(size), maxBytes);
        announced.accept(size);
        filling = new byte[size];
    }
}
