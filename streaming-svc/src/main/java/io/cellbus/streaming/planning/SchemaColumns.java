package io.cellbus.streaming.planning;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.StreamColumn;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** A column for each top-level property of a JSON Schema. What has no one scalar type is JSON. */
final class SchemaColumns {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String ANY = "JSON";
    private static final List<String> COMBINERS = List.of("allOf", "anyOf", "oneOf");

    private final JsonNode root;

    private SchemaColumns(JsonNode root) {
        this.root = root;
    }

    static List<StreamColumn> of(Schema schema) {
        if (schema.getType() != Schema.Type.JSON_SCHEMA) {
            throw Reason.INVALID_ARGUMENT.because("The topic's schema is " + schema.getType()
                    + ", whose payloads are binary, and SQL reads JSON. Declare columns over its key, subject or"
                    + " headers, or use a topic of JSON.");
        }
        try {
            return new SchemaColumns(JSON.readTree(schema.getDefinition().replace("\uFEFF", ""))).columns();
        } catch (JsonProcessingException e) {
            throw Payloads.notJson("The topic's schema", e);
        }
    }

    private List<StreamColumn> columns() {
        Map<String, List<JsonNode>> properties = new LinkedHashMap<>();
        for (JsonNode part : partsOf(List.of(root))) {
            part.path("properties")
                    .forEachEntry((name, schema) -> properties
                            .computeIfAbsent(name, first -> new ArrayList<>())
                            .add(schema));
        }
        if (properties.isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("The topic's schema names no properties. Declare the columns.");
        }
        StreamDefinitions.requireFewEnough(properties.size());
        return properties.entrySet().stream()
                .map(property -> StreamColumn.newBuilder()
                        .setName(property.getKey())
                        .setType(typeOf(property.getValue()))
                        .setPath(pathOf(property.getKey()))
                        .build())
                .toList();
    }

    /** By default a dot in a column's name steps into an object. */
    private static String pathOf(String property) {
        return property.contains(".") ? "payload.\"" + property.replace("\"", "\"\"") + "\"" : "";
    }

    /** The schemas, and all that they refer to or combine, each once. */
    private List<JsonNode> partsOf(List<JsonNode> schemas) {
        Set<JsonNode> seen = Sets.newIdentityHashSet();
        List<JsonNode> parts = new ArrayList<>();
        for (Queue<JsonNode> next = new ArrayDeque<>(schemas); !next.isEmpty(); ) {
            JsonNode part = next.remove();
            if (seen.add(part)) {
                parts.add(part);
                String reference = part.path("$ref").asText();
                if (reference.startsWith("#/")) {
                    next.add(root.at(
                            URLDecoder.decode(reference.substring(1).replace("+", "%2B"), StandardCharsets.UTF_8)));
                }
                COMBINERS.forEach(combiner -> part.path(combiner).forEach(next::add));
            }
        }
        return parts;
    }

    private String typeOf(List<JsonNode> schemas) {
        Set<String> types = new HashSet<>();
        partsOf(schemas).forEach(part -> addTypes(part, types));
        types.remove("");
        if (types.equals(Set.of("BIGINT", "DECIMAL"))) {
            return "DECIMAL";
        }
        return types.size() == 1 ? types.iterator().next() : ANY;
    }

    private static void addTypes(JsonNode schema, Set<String> types) {
        JsonNode type = schema.path("type");
        if (type.isArray()) {
            type.forEach(name -> types.add(sqlType(name.asText(), schema)));
        } else if (type.isTextual()) {
            types.add(sqlType(type.asText(), schema));
        } else if (schema.has("const")) {
            types.add(typeOfValue(schema.get("const")));
        } else if (schema.has("enum")) {
            schema.get("enum").forEach(value -> types.add(typeOfValue(value)));
        } else if (!schema.path("$ref").asText().startsWith("#/")
                && COMBINERS.stream().noneMatch(schema::has)) {
            types.add(ANY);
        }
    }

    private static String typeOfValue(JsonNode value) {
        return value.isTextual() ? "VARCHAR" : value.isNull() ? "" : ANY;
    }

    /** Empty for null, which every column may be. */
    private static String sqlType(String type, JsonNode schema) {
        return switch (type) {
            case "null" -> "";
            case "boolean" -> "BOOLEAN";
            case "integer" -> "BIGINT";
            case "number" -> "DECIMAL";
            case "string" ->
                switch (schema.path("format").asText()) {
                    case "date-time" -> "TIMESTAMP";
                    case "date" -> "DATE";
                    default -> "VARCHAR";
                };
            default -> ANY;
        };
    }
}
