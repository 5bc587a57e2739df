package io.cellbus.cell.publish;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cellbus.api.Limits;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A field of a JSON object that an option names. Dots step into nested objects. */
record JsonField(String option, String path) {
    private static final JsonFactory JSON = Payloads.strictJson(Limits.JSON_DEPTH, Long.MAX_VALUE);

    /** A string's content, or a number or boolean exactly as it is written. */
    String in(Region json) throws IOException {
        try (JsonParser parser = JSON.createParser(json.array(), json.start(), json.length())) {
            String value = parser.nextToken() == JsonToken.START_OBJECT ? find(parser, path) : null;
            if (value == null) {
                throw Reason.INVALID_ARGUMENT.because("It has no string, number or boolean in the field \"" + path
                        + "\", which " + option + " needs on every line.");
            }
            return value;
        }
    }

    private static @Nullable String find(JsonParser object, String path) throws IOException {
        for (String name = object.nextFieldName(); name != null; name = object.nextFieldName()) {
            JsonToken value = object.nextToken();
            if (name.equals(path) && value.isScalarValue() && value != JsonToken.VALUE_NULL) {
                return object.getText();
            }
            if (value == JsonToken.START_OBJECT && path.startsWith(name + ".")) {
                String nested = find(object, path.substring(name.length() + 1));
                if (nested != null) {
                    return nested;
                }
            } else {
                object.skipChildren();
            }
        }
        return null;
    }
}
