package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Counts the work of a keyword that is more than a step, because it goes through its setting or the value. */
record MeteredKeyword(Keyword keyword) implements Keyword {
    /** Of characters, digits or names, which take less than a keyword does. */
    private static final int PER_STEP = 8;

    private static final Set<String> COUNTS =
            Set.of("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties");

    @Override
    public String getValue() {
        return keyword.getValue();
    }

    @Override
    public KeywordValidator newValidator(
            SchemaLocation location, JsonNode setting, Schema parent, SchemaContext context) throws Exception {
        // The library keeps a count's low 32 bits. No payload is as long as the largest int.
        boolean overflows = COUNTS.contains(getValue()) && setting.isNumber() && !setting.canConvertToInt();
        KeywordValidator validator = keyword.newValidator(
                location, overflows ? IntNode.valueOf(Integer.MAX_VALUE) : setting, parent, context);
        return stepsFor(setting)
                .<KeywordValidator>map(steps -> new Metered(validator, steps))
                .orElse(validator);
    }

    private Optional<ToLongFunction<JsonNode>> stepsFor(JsonNode setting) {
        return switch (getValue()) {
            case "minLength", "maxLength" ->
                Optional.of(value -> value.isTextual() ? value.textValue().length() / PER_STEP : 0);
            case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf" ->
                Optional.of(value -> (digits(setting) + digits(value)) / PER_STEP);
            case "enum", "const" -> Optional.of(value -> nodes(value) / PER_STEP);
            case "required", "properties", "allOf", "prefixItems" -> Optional.of(value -> setting.size() / PER_STEP);
            case "dependencies", "dependentRequired", "dependentSchemas" -> {
                long names = nodes(setting);
                yield Optional.of(value -> value.size() + names / PER_STEP);
            }
            case "items",
                    "contains",
                    "unevaluatedItems",
                    "additionalProperties",
                    "patternProperties",
                    "propertyNames",
                    "unevaluatedProperties" -> Optional.of(JsonNode::size);
            default -> Optional.empty();
        };
    }

    private static long digits(JsonNode value) {
        if (!value.isBigInteger() && !value.isBigDecimal()) {
            return 0;
        }
        BigDecimal number = value.decimalValue();
        return (long) number.precision() + number.scale();
    }

    private static long nodes(JsonNode value) {
        long nodes = 1;
        for (JsonNode child : value) {
            nodes += nodes(child);
        }
        return nodes;
    }

    private record Metered(KeywordValidator validator, ToLongFunction<JsonNode> steps) implements KeywordValidator {
        @Override
        public void validate(ExecutionContext execution, JsonNode value, JsonNode root, NodePath path) {
            ((Evaluation) execution).effort().spend(steps.applyAsLong(value));
            validator.validate(execution, value, root, path);
        }

        @Override
        public void preloadSchema() {
            validator.preloadSchema();
        }

        @Override
        public String getKeyword() {
            return validator.getKeyword();
        }

        @Override
        public SchemaLocation getSchemaLocation() {
            return validator.getSchemaLocation();
        }
    }
}
