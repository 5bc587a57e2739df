package io.cellbus.api.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Turns protobuf messages into gRPC's length-prefixed frames and back, without copying large bytes fields. */
public final class Frames {
    public static final String CONTENT_TYPE = "application/grpc";

    static final int PREFIX_BYTES = 5;

    private static final int LARGE_BYTES = 64 * 1024;

    private Frames() {}

    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to wrap the pieces without copying them.
    public static Buffer encode(Message message) {
        int size = message.getSerializedSize();
        byte[] frame = new byte[PREFIX_BYTES + (size < LARGE_BYTES ? size : 0)];
        ByteBuffer.wrap(frame).putInt(1, size);
        try {
            if (size < LARGE_BYTES) {
                message.writeTo(CodedOutputStream.newInstance(frame, PREFIX_BYTES, size));
                return Region.of(frame).toBuffer();
            }
            Pieces pieces = new Pieces();
            pieces.write(frame);
            CodedOutputStream output = CodedOutputStream.newInstance(pieces, Pieces.BUFFER_BYTES);
            message.writeTo(output);
            output.flush();
            return Buffer.buffer(pieces.joined());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
