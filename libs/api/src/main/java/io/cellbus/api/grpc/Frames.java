package io.cellbus.api.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Reason;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Turns protobuf messages into gRPC's length-prefixed frames and back, copying their bytes fields once at most. */
public final class Frames {
    public static final String CONTENT_TYPE = "application/grpc";

    static final int PREFIX_BYTES = 5;

    private Frames() {}

    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to wrap an array without copying it.
    public static Buffer encode(Message message) {
        int size = message.getSerializedSize();
        byte[] frame = new byte[PREFIX_BYTES + size];
        ByteBuffer.wrap(frame).putInt(1, size);
        try {
            message.writeTo(CodedOutputStream.newInstance(frame, PREFIX_BYTES, size));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Buffer.buffer(Unpooled.wrappedBuffer(frame));
    }

    /** The result's bytes fields share the array. */
    @SuppressWarnings("unchecked") // A message's parser returns its own type.
    public static <M extends Message> M decode(M prototype, byte[] body) {
        CodedInputStream input = UnsafeByteOperations.unsafeWrap(body).newCodedInput();
        input.enableAliasing(true);
        try {
            return (M) prototype.getParserForType().parseFrom(input);
        } catch (InvalidProtocolBufferException e) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The message is not a " + prototype.getDescriptorForType().getFullName() + ": " + e.getMessage());
        }
    }
}
