package io.cellbus.platform.rest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.cellbus.api.Limits;
import io.cellbus.api.Payloads;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.TopicMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/** Lets a request's messages have their {@code json} in the body as it is, as in a publish, and not as a string. */
final class EmbeddedMessages {
    private static final int ENVELOPE_DEPTH = 3;
    private static final JsonFactory JSON =
            Payloads.strictJson(Limits.JSON_DEPTH + ENVELOPE_DEPTH, Limits.VALUES_PER_REQUEST);

    private EmbeddedMessages() {}

    /** The body as proto3 JSON has it: each such payload, byte for byte, in a string. */
    static byte[] quotePayloads(byte[] body, Descriptor request) {
        Set<String> fields = request.getFields().stream()
                .filter(field -> field.getType() == FieldDescriptor.Type.MESSAGE
                        && field.getMessageType().equals(TopicMessage.getDescriptor()))
                .map(FieldDescriptor::getJsonName)
                .collect(Collectors.toSet());
        if (fields.isEmpty()) {
            return body;
        }
        Region json = ProtoJson.withoutByteOrderMark(body);
        Payloads.requireUtf8("The body", body, json.start(), json.length());
        ByteArrayOutputStream quoted = new ByteArrayOutputStream(body.length);
        int copied = 0;
        try (JsonParser parser = JSON.createParser(body, json.start(), json.length())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.FIELD_NAME && isPayload(parser.getParsingContext(), fields)) {
                    parser.nextToken();
                    Region payload = ProtoJson.rawValue(parser, json);
                    quoted.write(body, copied, payload.start() - copied);
                    quoted.write('"');
                    quoted.writeBytes(JsonStringEncoder.getInstance()
                            .quoteAsUTF8(payload.toByteString().toStringUtf8()));
                    quoted.write('"');
                    copied = payload.end();
                }
            }
        } catch (IOException e) {
            throw Payloads.notJson("The body", e);
        }
        quoted.write(body, copied, body.length - copied);
        return quoted.toByteArray();
    }

    private static boolean isPayload(JsonStreamContext message, Set<String> fields) {
        JsonStreamContext holder =
                message.getParent().inArray() ? message.getParent().getParent() : message.getParent();
        return "json".equals(message.getCurrentName())
                && holder.getNestingDepth() == 1
                && fields.contains(holder.getCurrentName());
    }
}
