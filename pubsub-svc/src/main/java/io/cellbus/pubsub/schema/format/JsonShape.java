package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Values of one type that satisfy all of some subschemas, their references and combinators aside. What a JSON Schema
 * allows lies within the union of its shapes.
 *
 * @param type "number" stands for those with a fraction
 * @param values the only ones, if an enum or a const says so
 */
record JsonShape(
        String type, List<JsonNode> parts, @Nullable Set<JsonNode> values) {
    private static final List<String> TYPES =
            List.of("object", "array", "string", "integer", "number", "boolean", "null");

    /** The shapes of the values that satisfy all these schemas. */
    static List<JsonShape> of(List<JsonNode> schemas, JsonDocument document, Effort effort) {
        List<JsonShape> shapes =
                TYPES.stream().map(type -> new JsonShape(type, List.of(), null)).toList();
        for (JsonNode schema : schemas) {
            shapes = narrow(shapes, schema, document, effort);
        }
        return shapes;
    }

    private static List<JsonShape> narrow(
            List<JsonShape> shapes, JsonNode schema, JsonDocument document, Effort effort) {
        if (schema.isBoolean() || shapes.isEmpty()) {
            return schema.booleanValue() ? shapes : List.of();
        }
        shapes.forEach(shape ->
                effort.spend(1L + shape.parts.size() + schema.path("enum").size()));
        List<JsonShape> left = shapes;
        if (!document.ignoresSiblingsOf(schema)) {
            left = left.stream()
                    .flatMap(shape -> shape.with(schema, document).stream())
                    .toList();
            for (JsonNode part : schema.path("allOf")) {
                left = narrow(left, part, document, effort);
            }
            for (String choice : List.of("anyOf", "oneOf")) {
                List<JsonShape> before = left;
                left = !schema.has(choice)
                        ? before
                        : schema.get(choice)
                                .valueStream()
                                .flatMap(branch -> narrow(before, branch, document, effort).stream())
                                .toList();
            }
        }
        Optional<JsonNode> target = schema.optional(JsonDocument.REF).flatMap(document::target);
        return target.isPresent() ? narrow(left, target.get(), document, effort) : left;
    }

    private Optional<JsonShape> with(JsonNode schema, JsonDocument document) {
        Set<JsonNode> allowed = document.valuesOf(schema)
                .<Set<JsonNode>>map(listed -> listed.stream()
                        .filter(value -> typeOf(value).equals(type) && (values == null || values.contains(value)))
                        .collect(Collectors.toCollection(LinkedHashSet::new)))
                .orElse(values);
        return !isOf(schema.path("type")) || (allowed != null && allowed.isEmpty())
                ? Optional.empty()
                : Optional.of(new JsonShape(
                        type, Stream.concat(parts.stream(), Stream.of(schema)).toList(), allowed));
    }

    private static String typeOf(JsonNode value) {
        return value.isIntegralNumber() ? "integer" : value.getNodeType().name().toLowerCase(Locale.ROOT);
    }

    /** Whether the value of a type keyword allows this shape. */
    boolean isOf(JsonNode types) {
        return types.isMissingNode()
                || types.asText().equals(type)
                || (types.asText().equals("number") && type.equals("integer"))
                || types.valueStream().anyMatch(this::isOf);
    }

    /** Each part's value for the keyword. */
    Stream<JsonNode> all(String keyword) {
        return parts.stream().flatMap(part -> part.optional(keyword).stream());
    }

    boolean requires(JsonNode property) {
        return all("required").flatMap(JsonNode::valueStream).anyMatch(property::equals);
    }

    List<String> declaredProperties() {
        return Stream.concat(
                        all("properties").flatMap(JsonNode::propertyStream).map(Map.Entry::getKey),
                        all("required").flatMap(JsonNode::valueStream).map(JsonNode::asText))
                .distinct()
                .toList();
    }

    /** Those in listed values, and those that a condition declares. */
    Stream<String> propertiesNamedElsewhere() {
        Stream<JsonNode> conditional = Stream.of("then", "else", "dependencies", "dependentSchemas")
                .flatMap(this::all)
                .flatMap(schema -> schema.findValues("properties").stream());
        return Stream.concat(conditional, values == null ? Stream.empty() : values.stream())
                .flatMap(JsonNode::propertyStream)
                .map(Map.Entry::getKey);
    }

    /** The schemas that a property is known to satisfy. */
    List<JsonNode> schemasOf(String property) {
        return parts.stream()
                .flatMap(part -> part.path("properties").optional(property).or(() -> ofOtherProperties(part)).stream())
                .toList();
    }

    /** The schemas that every property which no part declares is known to satisfy. */
    List<JsonNode> schemasOfOtherProperties() {
        return parts.stream().flatMap(part -> ofOtherProperties(part).stream()).toList();
    }

    private static Optional<JsonNode> ofOtherProperties(JsonNode part) {
        return part.has("patternProperties") ? Optional.empty() : part.optional("additionalProperties");
    }

    /** The schemas that every item is known to satisfy. */
    List<JsonNode> schemasOfItems() {
        return parts.stream()
                .filter(part -> !part.has("prefixItems"))
                .flatMap(part -> part.optional("items").stream())
                .filter(items -> !items.isArray())
                .toList();
    }
}
