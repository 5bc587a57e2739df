package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Set;
import java.util.function.BiPredicate;

/** Compares the keywords that set a least or a most. */
final class JsonBounds {
    private JsonBounds() {}

    /** Whether every value of the shape keeps to a bound of the reader's, such as its minimum or maxLength. */
    static boolean keeps(JsonShape shape, JsonNode reader, String keyword) {
        JsonNode limit = reader.get(keyword);
        if (!limit.isNumber()) {
            return true;
        }
        int inward = keyword.startsWith("min") || keyword.endsWith("Minimum") ? 1 : -1;
        String exclusive = inward > 0 ? "exclusiveMinimum" : "exclusiveMaximum";
        boolean numeric = keyword.endsWith("imum");
        // In draft 04, a flag beside the bound makes it exclusive.
        boolean strict =
                keyword.equals(exclusive) || (numeric && reader.path(exclusive).booleanValue());
        BiPredicate<BigDecimal, Boolean> within = (bound, excluded) ->
                inward * Integer.signum(bound.compareTo(limit.decimalValue())) >= (strict && !excluded ? 1 : 0);
        Set<JsonNode> values = shape.values();
        if (values != null) {
            return values.stream().allMatch(value -> within.test(measure(value), false));
        }
        if (!numeric) {
            return (inward > 0 && within.test(BigDecimal.ZERO, false))
                    || shape.all(keyword).anyMatch(bound -> within.test(bound.decimalValue(), false));
        }
        return shape.parts().stream().anyMatch(part -> {
            JsonNode inclusive = part.path(inward > 0 ? "minimum" : "maximum");
            return (inclusive.isNumber()
                            && within.test(
                                    inclusive.decimalValue(),
                                    part.path(exclusive).booleanValue()))
                    || (part.path(exclusive).isNumber()
                            && within.test(part.path(exclusive).decimalValue(), true));
        });
    }

    private static BigDecimal measure(JsonNode value) {
        return value.isNumber()
                ? value.decimalValue()
                : BigDecimal.valueOf(
                        value.isTextual() ? value.asText().codePoints().count() : value.size());
    }
}
