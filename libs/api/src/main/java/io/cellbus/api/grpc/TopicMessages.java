package io.cellbus.api.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.Timing;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.TopicMessage;
import java.time.Duration;
import java.time.Instant;

/** Converts between a {@link Message} and its protobuf form. */
public final class TopicMessages {
    private TopicMessages() {}

    public static Message toMessage(TopicMessage plain) {
        if (plain.getTombstone() != (plain.getPayloadCase() == TopicMessage.PayloadCase.PAYLOAD_NOT_SET)) {
            throw noPayload();
        }
        Form form = switch (plain.getPayloadCase()) {
            case JSON -> Form.JSON;
            case TEXT -> Form.TEXT;
            case BASE64, PAYLOAD_NOT_SET -> Form.BYTES;
        };
        ByteString payload = switch (form) {
            case JSON -> plain.getJsonBytes();
            case TEXT -> plain.getTextBytes();
            case BYTES -> plain.getBase64();
        };
        Region bytes = Region.of(payload);
        Payloads.requireValid(form, bytes.array(), bytes.start(), bytes.length());
        ByteString key = plain.hasKey() ? plain.getKeyBytes() : plain.hasKeyBase64() ? plain.getKeyBase64() : null;
        return new Message(
                plain.hasId() ? plain.getId() : null,
                key,
                plain.hasSubject() ? plain.getSubject() : null,
                plain.getHeadersMap(),
                form,
                payload,
                null,
                plain.getTombstone(),
                timingOf(plain),
                plain.getSchemaVersion());
    }

    private static Timing timingOf(TopicMessage plain) {
        if (!plain.hasDeliverTime() && !plain.hasDelay() && !plain.hasExpireTime() && !plain.hasTtl()) {
            return Timing.NONE;
        }
        return new Timing(
                plain.hasDeliverTime() ? instant("deliverTime", plain.getDeliverTime()) : null,
                plain.hasDelay() ? duration("delay", plain.getDelay()) : null,
                plain.hasExpireTime() ? instant("expireTime", plain.getExpireTime()) : null,
                plain.hasTtl() ? duration("ttl", plain.getTtl()) : null);
    }

    private static Instant instant(String field, Timestamp time) {
        if (!Timestamps.isValid(time)) {
            throw Reason.INVALID_ARGUMENT.because(field + " is not a valid timestamp.");
        }
        return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
    }

    public static Duration duration(String field, com.google.protobuf.Duration duration) {
        if (!Durations.isValid(duration)) {
            throw Reason.INVALID_ARGUMENT.because(field + " is not a valid duration.");
        }
        return Duration.ofSeconds(duration.getSeconds(), duration.getNanos());
    }

    public static CellbusException noPayload() {
        return Reason.INVALID_ARGUMENT.because("A message needs exactly one of json, text, base64 and tombstone.");
    }

    public static TopicMessage.Builder toPlain(Message message) {
        TopicMessage.Builder plain = TopicMessage.newBuilder();
        if (message.id() != null) {
            plain.setId(message.id());
        }
        if (message.key() != null && message.key().isValidUtf8()) {
            plain.setKeyBytes(message.key());
        } else if (message.key() != null) {
            plain.setKeyBase64(message.key());
        }
        if (message.subject() != null) {
            plain.setSubject(message.subject());
        }
        if (!message.headers().isEmpty()) {
            plain.putAllHeaders(message.headers());
        }
        Timing timing = message.timing();
        if (timing.deliverTime() != null) {
            plain.setDeliverTime(Timestamps.fromMillis(timing.deliverTime().toEpochMilli()));
        }
        if (timing.expireTime() != null) {
            plain.setExpireTime(Timestamps.fromMillis(timing.expireTime().toEpochMilli()));
        }
        plain.setSchemaVersion(message.schemaVersion());
        if (message.tombstone()) {
            return plain.setTombstone(true);
        }
        return switch (message.form()) {
            case JSON -> plain.setJsonBytes(message.payload());
            case TEXT -> plain.setTextBytes(message.payload());
            case BYTES -> plain.setBase64(message.payload());
        };
    }
}
