package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.SpecificationVersion;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** The source of a JSON Schema, for comparing it with another. */
final class JsonDocument {
    static final String REF = "$ref";

    private final JsonNode root;
    private final SpecificationVersion draft;
    private final boolean rebases;

    JsonDocument(JsonNode root, SpecificationVersion draft) {
        this.root = root;
        this.draft = draft;
        String id = draft == SpecificationVersion.DRAFT_4 ? "id" : "$id";
        this.rebases = root.valueStream().anyMatch(child -> setsBase(child, id));
    }

    private static boolean setsBase(JsonNode node, String id) {
        return (node.path(id).isTextual() && !node.path(id).asText().startsWith("#"))
                || node.valueStream().anyMatch(child -> setsBase(child, id));
    }

    JsonNode root() {
        return root;
    }

    /** Before draft 2019-09, the keywords beside a reference count for nothing. */
    boolean ignoresSiblingsOf(JsonNode schema) {
        return schema.has(REF) && draft.getOrder() < SpecificationVersion.DRAFT_2019_09.getOrder();
    }

    /** The values that an enum or a const limits the schema to. */
    Optional<List<JsonNode>> valuesOf(JsonNode schema) {
        return schema.has("const") && draft != SpecificationVersion.DRAFT_4
                ? Optional.of(List.of(schema.get("const")))
                : schema.optional("enum").map(values -> values.valueStream().toList());
    }

    /** Only a JSON pointer from the root can be followed. */
    Optional<JsonNode> target(JsonNode reference) {
        String text = reference.asText();
        return rebases || !(text.equals("#") || text.startsWith("#/"))
                ? Optional.empty()
                : root.at(URLDecoder.decode(text.substring(1).replace("+", "%2B"), StandardCharsets.UTF_8))
                        .asOptional();
    }
}
