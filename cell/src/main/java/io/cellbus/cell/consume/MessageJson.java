package io.cellbus.cell.consume;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.client.Received;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message in the REST form, on one line. */
final class MessageJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build();

    private MessageJson() {}

    static void write(Received received, OutputStream out) throws IOException {
        Message message = received.message();
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            writeIfSet(json, "id", message.id());
            writeKey(json, message.key());
            writeIfSet(json, "subject", message.subject());
            if (!message.headers().isEmpty()) {
                json.writeObjectFieldStart("headers");
                for (Map.Entry<String, String> header : message.headers().entrySet()) {
                    json.writeStringField(header.getKey(), header.getValue());
                }
                json.writeEndObject();
            }
            writeIfSet(json, "deliverTime", message.timing().deliverTime());
            writeIfSet(json, "expireTime", message.timing().expireTime());
            if (message.schemaVersion() != 0) {
                json.writeNumberField("schemaVersion", message.schemaVersion());
            }
            if (message.tombstone()) {
                json.writeBooleanField("tombstone", true);
            } else {
                writePayload(json, message);
            }
            writeIfSet(json, "topic", received.topic());
            json.writeNumberField("partition", received.partition());
            json.writeStringField("offset", Long.toString(received.offset()));
            json.writeStringField("publishTime", received.publishTime().toString());
            if (received.attempt() > 0) {
                json.writeNumberField("attempt", received.attempt());
            }
            json.writeEndObject();
        }
    }

    private static void writePayload(JsonGenerator json, Message message) throws IOException {
        switch (message.form()) {
            case BYTES -> json.writeBinaryField("base64", message.payload().toByteArray());
            case TEXT -> json.writeStringField("text", message.payloadText());
            case JSON -> {
                json.writeFieldName("json");
                // Valid JSON has line breaks only between its tokens.
                json.writeRawValue(message.payloadText().replace('\n', ' ').replace('\r', ' '));
            }
        }
    }

    private static void writeKey(JsonGenerator json, @Nullable ByteString key) throws IOException {
        if (key != null && key.isValidUtf8()) {
            json.writeStringField("key", key.toStringUtf8());
        } else if (key != null) {
            json.writeBinaryField("keyBase64", key.toByteArray());
        }
    }

    private static void writeIfSet(JsonGenerator json, String name, @Nullable Object value) throws IOException {
        if (value != null) {
            json.writeStringField(name, value.toString());
        }
    }
}
