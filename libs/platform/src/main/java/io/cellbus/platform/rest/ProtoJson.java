package io.cellbus.platform.rest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.cellbus.api.Limits;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.batch.Region;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Protobuf messages as proto3 JSON. */
public final class ProtoJson {
    /** Roughly how much larger a message is as JSON. */
    private static final int GROWTH = 4;

    private static final int MAX_DEPTH = 32;
    private static final int MAX_DETAIL_CHARS = 300;
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(StandardCharsets.UTF_8);

    // JsonFormat's own parser is lenient and has no bound on the size of its tree.
    private static final JsonFactory STRICT = Payloads.strictJson(MAX_DEPTH, Limits.VALUES_PER_REQUEST);

    private ProtoJson() {}

    /** The body without the mark that Windows editors put first. */
    public static Region withoutByteOrderMark(byte[] body) {
        int length = BYTE_ORDER_MARK.length;
        boolean marked = body.length >= length && Arrays.equals(body, 0, length, BYTE_ORDER_MARK, 0, length);
        return marked ? new Region(body, length, body.length - length) : Region.of(body);
    }

    /** Steps over the value that the parser is at, and returns its bytes. The parser reads the given region. */
    public static Region rawValue(JsonParser parser, Region json) throws IOException {
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        parser.finishToken();
        return json.slice(start, (int) parser.currentLocation().getByteOffset() - start);
    }

    /** An empty body counts as {@code {}}. */
    static void merge(byte[] body, Message.Builder into) {
        Region json = withoutByteOrderMark(body);
        if (json.length() > 0) {
            Payloads.requireUtf8("The body", body, json.start(), json.length());
            Payloads.requireOneValue(STRICT, "The body", body, json.start(), json.length());
            merge("The body", new String(body, json.start(), json.length(), StandardCharsets.UTF_8), into);
        }
    }

    static void merge(String what, String json, Message.Builder into) {
        try {
            JsonFormat.parser().merge(json, into);
        } catch (InvalidProtocolBufferException e) {
            throw Reason.INVALID_ARGUMENT.because(
                    what + " is refused: " + Texts.cut(String.valueOf(e.getMessage()), MAX_DETAIL_CHARS));
        }
    }

    static long expectedBytes(Message message) {
        return (long) GROWTH * message.getSerializedSize();
    }

    static Buffer print(Message message) {
        return RawJson.isWithin(message.getDescriptorForType())
                ? RawJson.print(message, Buffer.buffer(message.getSerializedSize()))
                : Buffer.buffer(printPlain(message));
    }

    static String printPlain(Message message) {
        try {
            return JsonFormat.printer()
                    .alwaysPrintFieldsWithNoPresence()
                    .omittingInsignificantWhitespace()
                    .print(message);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException(e);
        }
    }
}
