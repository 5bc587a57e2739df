package io.cellbus.api;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Utf8;
import java.io.IOException;
import java.util.regex.Pattern;

/** What a payload's form promises its readers: text is UTF-8, and JSON is exactly one value in UTF-8. */
public final class Payloads {
    private static final JsonFactory JSON = strictJson(Limits.JSON_DEPTH, Long.MAX_VALUE);

    /** The parts of Jackson's messages that speak of its own Java API. */
    private static final Pattern PARSER_ADVICE = Pattern.compile(
            ": enable `.*| \\(not recognized as one since.*| \\((start marker|for \\w+ starting) at .*|, from `[^`]*`",
            Pattern.DOTALL);

    private Payloads() {}

    /** Makes parsers that take UTF-8 only, and limit nothing but depth and the number of tokens. */
    public static JsonFactory strictJson(int maxDepth, long maxTokens) {
        return JsonFactory.builder()
                .disable(JsonFactory.Feature.CHARSET_DETECTION)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(maxDepth)
                        .maxTokenCount(maxTokens == Long.MAX_VALUE ? -1 : maxTokens)
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxNumberLength(Integer.MAX_VALUE)
                        .maxStringLength(Integer.MAX_VALUE)
                        .build())
                .build();
    }

    public static void requireValid(Form form, byte[] array, int start, int length) {
        if (form != Form.BYTES) {
            requireUtf8("The payload", array, start, length);
        }
        if (form == Form.JSON) {
            requireOneValue(JSON, "The payload", array, start, length);
        }
    }

    public static void requireUtf8(String what, byte[] array, int start, int length) {
        if (!Utf8.isWellFormed(array, start, length)) {
            throw Reason.INVALID_ARGUMENT.because(what + " is not valid UTF-8.");
        }
    }

    public static void requireOneValue(JsonFactory json, String what, byte[] array, int start, int length) {
        try (JsonParser parser = json.createParser(array, start, length)) {
            if (parser.nextToken() == null) {
                throw Reason.INVALID_ARGUMENT.because(what + " is empty, which is not JSON.");
            }
            parser.skipChildren();
            if (parser.nextToken() != null) {
                throw Reason.INVALID_ARGUMENT.because(what + " holds more than one JSON value.");
            }
        } catch (IOException e) {
            throw notJson(what, e);
        }
    }

    public static CellbusException notJson(String what, IOException failure) {
        if (!(failure instanceof JacksonException parsing)) {
            return Reason.INVALID_ARGUMENT.because(what + " is not valid JSON: " + failure.getMessage());
        }
        String cause = PARSER_ADVICE.matcher(parsing.getOriginalMessage()).replaceAll("");
        if (parsing instanceof StreamConstraintsException) {
            return Reason.INVALID_ARGUMENT.because(what + " is past a limit: " + cause + ".");
        }
        JsonLocation at = parsing.getLocation();
        String place = at == null ? "" : " at byte " + at.getByteOffset();
        return Reason.INVALID_ARGUMENT.because(what + " is not valid JSON" + place + ": " + cause + ".");
    }
}
