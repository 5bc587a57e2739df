package io.cellbus.engine.sink;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
import io.cellbus.api.SideTopics;
import io.cellbus.api.Timing;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** A message that a query set aside, or the beginning of a result row that no message can hold. */
public record Rejection(
        Kind kind, String stream, String topic, int partition, long offset, String reason, Message message) {
    public enum Kind {
        LATE,
        AHEAD,
        UNDECODABLE,
        /** Of a result row, which has no place in a stream. */
        TOO_LARGE
    }

    static Rejection tooLarge(byte[] row) {
        String reason = "A result row is over the limit of " + Limits.PAYLOAD_BYTES + " bytes.";
        String beginning = new String(row, 0, Limits.KIB, StandardCharsets.UTF_8);
        return new Rejection(Kind.TOO_LARGE, "", "", -1, -1, reason, Message.text(beginning));
    }

    public String describe() {
        return kind == Kind.TOO_LARGE
                ? reason
                : "Stream " + stream + ", partition " + partition + ", offset " + offset + ": " + reason;
    }

    /** For a side topic. It has no delivery time, expiry or schema version, so that whoever reads there gets it. */
    Message marked() {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put(SideTopics.HEADER + "kind", Ascii.toLowerCase(kind.name()));
        headers.put(SideTopics.HEADER + "reason", reason);
        if (kind != Kind.TOO_LARGE) {
            headers.put(SideTopics.HEADER + "stream", stream);
            new Origin(topic, partition, offset).addTo(headers, SideTopics.HEADER);
        }
        Message marked = message.withHeaders(headers).withTiming(Timing.NONE).withSchemaVersion(0);
        // Two messages that were both stored may share an id, and the second must not pass for a repeat.
        return message.id() == null && message.source() == null
                ? marked
                : marked.withSource(ByteString.copyFromUtf8(stream + "/" + partition + "/" + offset));
    }
}
