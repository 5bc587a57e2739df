package io.cellbus.platform.resource;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.util.Map;

/** What the rules of all kinds of resource have in common. */
public final class Specs {
    private static final int DESCRIPTION_BYTES = 4 * Limits.KIB;

    private Specs() {}

    public static void requireDescription(ByteString description) {
        Limits.requireBytes("description", description.size(), DESCRIPTION_BYTES);
    }

    /** Unlike a protobuf merge, a field that is set replaces its default whole, even with zero. */
    @SuppressWarnings("unchecked") // The builder came from a T.
    public static <T extends Message> T withDefaults(T requested, T defaults) {
        UnknownFieldSet unknown = requested.getUnknownFields();
        if (!unknown.asMap().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("This server does not know the fields numbered "
                    + unknown.asMap().keySet() + "; it may be older than the client.");
        }
        Message.Builder complete = defaults.toBuilder();
        for (Map.Entry<FieldDescriptor, Object> field : requested.getAllFields().entrySet()) {
            complete.setField(field.getKey(), field.getValue());
        }
        return (T) complete.build();
    }

    public static void requireUnchanged(String field, Object current, Object requested) {
        if (!current.equals(requested)) {
            throw Reason.IMMUTABLE_FIELD.because(field + " is " + current + " and cannot change to " + requested
                    + ". Send the current value, or delete the resource and make it again.");
        }
    }
}
