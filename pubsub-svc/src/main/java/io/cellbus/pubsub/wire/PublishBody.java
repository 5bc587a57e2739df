package io.cellbus.pubsub.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.util.Durations;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.Timing;
import io.cellbus.api.batch.Region;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.platform.rest.ProtoJson;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the body of a REST publish in one pass. A JSON payload is checked, but taken as the bytes that were sent. */
public final class PublishBody {
    private static final Set<String> LINE_TYPES =
            Set.of("application/x-ndjson", "application/ndjson", "application/jsonl");
    private static final int ENVELOPE_DEPTH = 3;
    private static final JsonFactory JSON = Payloads.strictJson(Limits.JSON_DEPTH + ENVELOPE_DEPTH, Long.MAX_VALUE);
    private static final Message TOMBSTONE = Message.tombstone(ByteString.EMPTY);
    private static final String SHAPE =
            "The body must be {\"messages\": [...]}, or have Content-Type application/x-ndjson.";

    private final Region body;
    private final JsonParser parser;

    private PublishBody(Region body, JsonParser parser) {
        this.body = body;
        this.parser = parser;
    }

    public static void parse(String mediaType, byte[] bytes, Consumer<Message> sink) {
        Region body = ProtoJson.withoutByteOrderMark(bytes);
        if (LINE_TYPES.contains(mediaType)) {
            parseLines(body, sink);
            return;
        }
        Payloads.requireUtf8("The body", bytes, body.start(), body.length());
        try (JsonParser parser = JSON.createParser(bytes, body.start(), body.length())) {
            new PublishBody(body, parser).parseEnvelope(sink);
        } catch (IOException e) {
            throw Payloads.notJson("The body", e);
        }
    }

    /** A line is kept exactly, without its LF or CRLF. Blank lines are passed over. */
    private static void parseLines(Region body, Consumer<Message> sink) {
        byte[] array = body.array();
        for (int start = body.start(), number = 1; start < body.end(); number++) {
            int newline = start;
            boolean blank = true;
            for (; newline < body.end() && array[newline] != '\n'; newline++) {
                blank = blank && (array[newline] == ' ' || array[newline] == '\t' || array[newline] == '\r');
            }
            if (!blank) {
                int length = newline - start - (array[newline - 1] == '\r' ? 1 : 0);
                try {
                    Payloads.requireValid(Form.JSON, array, start, length);
                    sink.accept(Message.of(Form.JSON, UnsafeByteOperations.unsafeWrap(array, start, length)));
                } catch (CellbusException e) {
                    throw e.at("Line " + number);
                }
            }
            start = newline + 1;
        }
    }

    private void parseEnvelope(Consumer<Message> sink) throws IOException {
        require(parser.nextToken() == JsonToken.START_OBJECT, SHAPE);
        boolean seen = false;
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName(), seen = true) {
            require(field.equals("messages"), "The field \"" + Texts.cut(field, 60) + "\" is unknown. " + SHAPE);
            require(!seen && parser.nextToken() == JsonToken.START_ARRAY, SHAPE);
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                try {
                    sink.accept(parseMessage());
                } catch (CellbusException e) {
                    throw e.at("messages[" + index + "]");
                }
            }
        }
        require(parser.nextToken() == null, SHAPE);
    }

    private Message parseMessage() throws IOException {
        require(parser.currentToken() == JsonToken.START_OBJECT, "A message is an object, such as {\"text\": \"hi\"}.");
        String id = null;
        ByteString key = null;
        String subject = null;
        Map<String, String> headers = null;
        Message payload = null;
        Instant deliverTime = null;
        Duration delay = null;
        Instant expireTime = null;
        Duration ttl = null;
        Integer schemaVersion = null;
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            boolean absent = parser.nextToken() == JsonToken.VALUE_NULL;
            switch (field) {
                case "json" ->
                    payload = onlyPayload(
                            payload,
                            Message.of(
                                    Form.JSON, ProtoJson.rawValue(parser, body).toByteString()));
                case "text" -> payload = absent ? payload : onlyPayload(payload, Message.of(Form.TEXT, utf8(field)));
                case "base64" ->
                    payload = absent ? payload : onlyPayload(payload, Message.of(Form.BYTES, base64(field)));
                case "id" -> id = absent ? id : once(field, id, string(field));
                case "key" -> key = absent ? key : once(field, key, utf8(field));
                case "keyBase64", "key_base64" -> key = absent ? key : once("key", key, base64(field));
                case "subject" -> subject = absent ? subject : once(field, subject, string(field));
                case "headers" -> headers = absent ? headers : once(field, headers, parseHeaders());
                case "tombstone" -> payload = absent || !bool(field) ? payload : onlyPayload(payload, TOMBSTONE);
                case "deliverTime", "deliver_time" ->
                    deliverTime = absent ? deliverTime : once(field, deliverTime, time(field));
                case "delay" -> delay = absent ? delay : once(field, delay, duration(field));
                case "expireTime", "expire_time" ->
                    expireTime = absent ? expireTime : once(field, expireTime, time(field));
                case "ttl" -> ttl = absent ? ttl : once(field, ttl, duration(field));
                case "schemaVersion", "schema_version" ->
                    schemaVersion = absent ? schemaVersion : once(field, schemaVersion, integer(field));
                default ->
                    throw Reason.INVALID_ARGUMENT.because("The field \"" + Texts.cut(field, 60) + "\" is unknown, or"
                            + " not one to publish. A message has id, key, subject, headers, deliverTime or delay,"
                            + " expireTime or ttl, schemaVersion, and json, text, base64 or tombstone.");
            }
        }
        if (payload == null) {
            throw TopicMessages.noPayload();
        }
        boolean timed = deliverTime != null || delay != null || expireTime != null || ttl != null;
        return new Message(
                id,
                key,
                subject,
                headers == null ? Map.of() : headers,
                payload.form(),
                payload.payload(),
                null,
                payload.tombstone(),
                timed ? new Timing(deliverTime, delay, expireTime, ttl) : Timing.NONE,
                schemaVersion == null ? 0 : schemaVersion);
    }

    private Map<String, String> parseHeaders() throws IOException {
        require(parser.currentToken() == JsonToken.START_OBJECT, "headers must be an object of strings.");
        Map<String, String> headers = new LinkedHashMap<>();
        long chars = 0;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            String value = string("A header's value");
            if (headers.put(name, value) != null) {
                throw Reason.INVALID_ARGUMENT.because("The header \"" + Texts.cut(name, 60) + "\" is given twice.");
            }
            chars += name.length() + value.length();
            Limits.requireBytes("The total of the headers", chars, Limits.HEADERS_BYTES);
        }
        return headers;
    }

    private String string(String field) throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_STRING) {
            throw Reason.INVALID_ARGUMENT.because(field + " must be a string.");
        }
        return parser.getText();
    }

    private boolean bool(String field) throws IOException {
        if (!parser.currentToken().isBoolean()) {
            throw Reason.INVALID_ARGUMENT.because(field + " must be true or false.");
        }
        return parser.getBooleanValue();
    }

    /** Proto3 JSON allows a number in a string too. */
    private int integer(String field) throws IOException {
        try {
            return Integer.parseInt(parser.getText());
        } catch (NumberFormatException e) {
            throw Reason.INVALID_ARGUMENT.because(field + " must be a whole number.");
        }
    }

    private Instant time(String field) throws IOException {
        try {
            return Instant.parse(parser.getText());
        } catch (DateTimeParseException e) {
            throw Reason.INVALID_ARGUMENT.because(field + " must be a time such as \"2030-01-31T09:00:00Z\".");
        }
    }

    private Duration duration(String field) throws IOException {
        try {
            return TopicMessages.duration(field, Durations.parse(parser.getText()));
        } catch (ParseException | NumberFormatException e) {
            throw Reason.INVALID_ARGUMENT.because(field + " must be a duration in seconds, such as \"90s\".");
        }
    }

    private ByteString utf8(String field) throws IOException {
        return Message.utf8(field, string(field));
    }

    /** Proto3 JSON allows either alphabet. */
    private ByteString base64(String field) throws IOException {
        try {
            return UnsafeByteOperations.unsafeWrap(
                    Base64.getDecoder().decode(string(field).replace('-', '+').replace('_', '/')));
        } catch (IllegalArgumentException e) {
            throw Reason.INVALID_ARGUMENT.because(field + " is not base64: " + e.getMessage() + ".");
        }
    }

    private static Message onlyPayload(@Nullable Message earlier, Message payload) {
        if (earlier != null) {
            throw TopicMessages.noPayload();
        }
        return payload;
    }

    private static <T> T once(String field, @Nullable T earlier, T value) {
        if (earlier != null) {
            throw Reason.INVALID_ARGUMENT.because(field + " is given twice.");
        }
        return value;
    }

    private static void require(boolean holds, String detail) {
        if (!holds) {
            throw Reason.INVALID_ARGUMENT.because(detail);
        }
    }
}
