package io.cellbus.platform.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.io.IOException;

/** Refuses a request with too many values before it is parsed: two bytes on the wire can take a hundred in memory. */
final class ValueCounter {
    private static final int MAX_DEPTH = 100;

    private final CodedInputStream input;
    private int values;

    private ValueCounter(byte[] body) {
        this.input = CodedInputStream.newInstance(body);
    }

    static void requireWithinLimit(Descriptor type, byte[] body) {
        if (body.length <= Limits.VALUES_PER_REQUEST) {
            return;
        }
        try {
            new ValueCounter(body).count(type, 0);
        } catch (IOException e) {
            throw Reason.INVALID_ARGUMENT.because("The message is not a " + type.getFullName() + ": " + e.getMessage());
        }
    }

    private void count(Descriptor type, int depth) throws IOException {
        for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
            if (++values > Limits.VALUES_PER_REQUEST) {
                throw Reason.TOO_LARGE.because(
                        "The request has over " + Limits.VALUES_PER_REQUEST + " fields and list entries. Split it up.");
            }
            int wireType = WireFormat.getTagWireType(tag);
            if (depth > MAX_DEPTH || wireType == WireFormat.WIRETYPE_START_GROUP) {
                throw new IOException("It nests too deeply, or holds a group.");
            }
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            if (field != null
                    && field.getType() == FieldDescriptor.Type.MESSAGE
                    && wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                int outer = input.pushLimit(input.readRawVarint32());
                count(field.getMessageType(), depth + 1);
                input.popLimit(outer);
            } else {
                input.skipField(tag);
            }
        }
    }
}
