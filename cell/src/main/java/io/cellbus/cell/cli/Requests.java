package io.cellbus.cell.cli;

import com.google.protobuf.Message;
import com.google.protobuf.util.Timestamps;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Copies options into requests. */
public final class Requests {
    private Requests() {}

    public static void setIfGiven(Message.Builder request, String field, @Nullable Object value) {
        if (value != null) {
            request.setField(
                    request.getDescriptorForType().findFieldByName(field),
                    value instanceof Instant time ? Timestamps.fromMillis(time.toEpochMilli()) : value);
        }
    }
}
