package io.cellbus.pubsub.schema.format;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;

/** How errors name a field: {@code $} is the payload, as in {@code $.lines[2].price}. */
final class Faults {
    static final String ROOT = "$";

    private static final int MAX_CHARS = 400;

    private Faults() {}

    static CellbusException ofDefinition(String cause) {
        return Reason.INVALID_ARGUMENT.because("The definition cannot be used: " + sentence(cause));
    }

    static CellbusException ofPayload(String path, String cause) {
        return Reason.SCHEMA_VIOLATION.because(at(path, cause));
    }

    static String at(String path, String cause) {
        return Texts.cut(path, MAX_CHARS) + ": " + sentence(cause);
    }

    /** Of names and indexes. */
    static String path(Iterable<?> steps) {
        StringBuilder path = new StringBuilder(ROOT);
        for (Object step : steps) {
            path.append(step instanceof Number ? "[" + step + "]" : "." + step);
        }
        return path.toString();
    }

    static void requireBinary(Form form, String encoding) {
        if (form != Form.BYTES) {
            throw ofPayload(ROOT, "the payload must be in " + encoding + "'s binary encoding, sent as base64 or bytes");
        }
    }

    private static String sentence(String cause) {
        String cut = Texts.cut(cause.strip(), MAX_CHARS);
        return cut.endsWith(".") ? cut : cut + ".";
    }
}
