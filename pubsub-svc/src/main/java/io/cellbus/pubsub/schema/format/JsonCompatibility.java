package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.common.base.Equivalence;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Shows that a reader's JSON Schema accepts all that a writer's does, or says where it cannot show that. It makes one
 * assumption: a writer does not send a property that only the reader declares. For one thread.
 */
final class JsonCompatibility {
    /** A claim is kept until the end, so its parts cost memory as well as time. */
    private static final int STEPS_PER_PART = 10;

    private static final Set<String> NUMBERS = Set.of("integer", "number");

    /** Keywords that are not reasoned about. Each group must be the same on both sides. */
    private static final List<List<String>> OPAQUE = List.of(
            List.of("not"),
            List.of("if", "then", "else"),
            List.of("contains", "minContains", "maxContains"),
            List.of("prefixItems", "items"),
            List.of("propertyNames"),
            List.of("patternProperties"),
            List.of("dependencies"),
            List.of("dependentRequired"),
            List.of("dependentSchemas"));

    /** Nodes count by their place in a document, not by their content. */
    private record Claim(String type, List<Equivalence.Wrapper<JsonNode>> schemas) {}

    private final JsonDocument writer;
    private final JsonDocument reader;
    private final JsonSameness sameness;
    private final Effort effort;

    /** Shown, or being shown: a recursive schema may rest on its own claim. */
    private final SequencedSet<Claim> claims = new LinkedHashSet<>();

    JsonCompatibility(JsonDocument writer, JsonDocument reader, Effort effort) {
        this.writer = writer;
        this.reader = reader;
        this.sameness = new JsonSameness(writer, reader, effort);
        this.effort = effort;
    }

    Optional<String> firstBreak() {
        return writer.root().equals(reader.root())
                ? Optional.empty()
                : check(List.of(writer.root()), reader.root(), Faults.ROOT);
    }

    private Optional<String> check(List<JsonNode> written, JsonNode read, String path) {
        return first(JsonShape.of(written, writer, effort), shape -> check(shape, read, path));
    }

    private Optional<String> check(JsonShape shape, JsonNode read, String path) {
        effort.spend(STEPS_PER_PART * (1L + shape.parts().size()));
        if (read.isBoolean()) {
            return unless(read.booleanValue(), path, "the reader does not allow it");
        }
        int earlier = claims.size();
        if (!claims.add(new Claim(
                shape.type(),
                Stream.concat(shape.parts().stream(), Stream.of(read))
                        .map(Equivalence.identity()::wrap)
                        .toList()))) {
            return Optional.empty();
        }
        Optional<String> broken = unless(
                        shape.isOf(read.path("type")),
                        path,
                        "the writer may send type " + shape.type() + ", and the reader takes " + read.path("type"))
                .or(() -> first(read.properties(), keyword -> checkKeyword(shape, read, keyword.getKey(), path)))
                .or(() -> first(
                        OPAQUE,
                        group -> read.has(group.getFirst())
                                ? checkUnchanged(shape, read, group, path)
                                : Optional.empty()));
        while (broken.isPresent() && claims.size() > earlier) {
            claims.removeLast();
        }
        return broken;
    }

    private Optional<String> checkKeyword(JsonShape shape, JsonNode read, String keyword, String path) {
        JsonNode setting = read.get(keyword);
        if (!appliesTo(shape.type(), keyword)) {
            return Optional.empty();
        }
        return switch (keyword) {
            case JsonDocument.REF ->
                reader.target(setting)
                        .map(target -> check(shape, target, path))
                        .orElseGet(() -> unless(
                                false,
                                path,
                                "only a $ref like #/$defs/name can be compared, in a schema with no inner $id"));
            case "allOf" -> first(setting, part -> check(shape, part, path));
            case "anyOf" -> checkSomeBranch(shape, setting, path);
            case "oneOf" -> checkOneBranch(shape, setting, path);
            case "enum" -> checkValues(shape, setting.valueStream().collect(Collectors.toSet()), path);
            case "const" -> checkValues(shape, Set.of(setting), path);
            case "required" ->
                first(
                        setting,
                        name -> unless(
                                shape.requires(name),
                                path + "." + name.asText(),
                                "the reader requires it, and the writer may leave it out"));
            case "properties" -> checkProperties(shape, setting, path);
            case "additionalProperties" -> checkOtherProperties(shape, read, path);
            case "items" ->
                setting.isArray()
                        ? checkUnchanged(shape, read, List.of("items", "additionalItems"), path)
                        : read.has("prefixItems")
                                        && !shape.all("prefixItems").toList().isEmpty()
                                ? Optional.empty()
                                : check(shape.schemasOfItems(), setting, path + "[]");
            case "unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef" ->
                unless(
                        shape.parts().stream().anyMatch(part -> sameness.holds(part, read)),
                        path,
                        "a schema with " + keyword + " cannot be compared once it changes");
            default ->
                unless(
                        keeps(shape, read, keyword),
                        path,
                        "the reader's " + keyword + " of " + setting + " is stricter than the writer's");
        };
    }

    private static boolean appliesTo(String type, String keyword) {
        return switch (keyword) {
            case "required",
                    "properties",
                    "additionalProperties",
                    "minProperties",
                    "maxProperties",
                    "unevaluatedProperties",
                    "propertyNames",
                    "patternProperties",
                    "dependencies",
                    "dependentRequired",
                    "dependentSchemas" -> type.equals("object");
            case "items", "minItems", "maxItems", "uniqueItems", "unevaluatedItems", "contains", "prefixItems" ->
                type.equals("array");
            case "pattern", "minLength", "maxLength" -> type.equals("string");
            case "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum" -> NUMBERS.contains(type);
            default -> true;
        };
    }

    /** True for a keyword that only annotates, or that is checked elsewhere. */
    private static boolean keeps(JsonShape shape, JsonNode read, String keyword) {
        JsonNode setting = read.get(keyword);
        return switch (keyword) {
            case "minimum",
                    "maximum",
                    "exclusiveMinimum",
                    "exclusiveMaximum",
                    "minLength",
                    "maxLength",
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties" -> JsonBounds.keeps(shape, read, keyword);
            case "multipleOf" -> shape.all(keyword).anyMatch(step -> ExactKeyword.divides(setting, step));
            case "uniqueItems" -> !setting.booleanValue() || shape.all(keyword).anyMatch(JsonNode::booleanValue);
            case "pattern" -> shape.all(keyword).anyMatch(setting::equals);
            default -> true;
        };
    }

    private Optional<String> checkValues(JsonShape shape, Set<JsonNode> allowed, String path) {
        effort.spend(allowed.size());
        Set<JsonNode> values = shape.values();
        return values == null
                ? unless(
                        shape.type().equals("null") && allowed.contains(NullNode.getInstance()),
                        path,
                        "the reader takes only listed values, and the writer may send any " + shape.type())
                : first(
                        values,
                        value -> unless(
                                allowed.contains(value),
                                path,
                                "the writer may send " + value + ", which the reader does not list"));
    }

    private Optional<String> checkProperties(JsonShape shape, JsonNode properties, String path) {
        Set<String> declared = new HashSet<>(shape.declaredProperties());
        shape.propertiesNamedElsewhere().forEach(declared::add);
        boolean sendsOthers = shape.all("patternProperties").findAny().isPresent()
                || shape.all("additionalProperties").anyMatch(others -> !others.isEmpty());
        return first(
                properties.properties(),
                property -> sendsOthers || declared.contains(property.getKey())
                        ? check(shape.schemasOf(property.getKey()), property.getValue(), path + "." + property.getKey())
                        : Optional.empty());
    }

    private Optional<String> checkOtherProperties(JsonShape shape, JsonNode read, String path) {
        JsonNode others = read.get("additionalProperties");
        Optional<String> named = first(
                shape.declaredProperties(),
                name -> read.path("properties").has(name)
                        ? Optional.empty()
                        : check(shape.schemasOf(name), others, path + "." + name));
        return named.or(() -> read.has("patternProperties")
                ? checkUnchanged(shape, read, List.of("patternProperties", "additionalProperties"), path)
                : check(shape.schemasOfOtherProperties(), others, path + ".*"));
    }

    /** Reports on the branch that got furthest. */
    private Optional<String> checkSomeBranch(JsonShape shape, JsonNode branches, String path) {
        List<String> breaks = new ArrayList<>();
        for (JsonNode branch : branches) {
            Optional<String> broken = check(shape, branch, path);
            if (broken.isEmpty()) {
                return broken;
            }
            breaks.add(broken.get());
        }
        return breaks.stream().max(Comparator.comparingInt(broken -> broken.indexOf(':')));
    }

    private Optional<String> checkOneBranch(JsonShape shape, JsonNode branches, String path) {
        if (shape.all("oneOf").anyMatch(written -> sameness.holds(written, branches))) {
            return Optional.empty();
        }
        return checkSomeBranch(shape, branches, path)
                .or(
                        () -> unless(
                                branches.valueStream()
                                                .filter(branch -> mayOverlap(shape, branch))
                                                .count()
                                        <= 1,
                                path,
                                "a value could match several branches of the reader's oneOf; give each a type, or a required const, of its own"));
    }

    private boolean mayOverlap(JsonShape shape, JsonNode branch) {
        return JsonShape.of(List.of(branch), reader, effort).stream()
                .anyMatch(read -> mayMeet(shape, read)
                        && shape.all("required")
                                .flatMap(JsonNode::valueStream)
                                .allMatch(name -> !shape.type().equals("object")
                                        || mayMeet(
                                                JsonShape.of(shape.schemasOf(name.asText()), writer, effort),
                                                JsonShape.of(read.schemasOf(name.asText()), reader, effort))));
    }

    private boolean mayMeet(List<JsonShape> written, List<JsonShape> read) {
        effort.spend((long) written.size() * read.size());
        return written.stream().anyMatch(one -> read.stream().anyMatch(other -> mayMeet(one, other)));
    }

    private static boolean mayMeet(JsonShape one, JsonShape other) {
        return one.type().equals(other.type())
                && (one.values() == null
                        || other.values() == null
                        || !Collections.disjoint(one.values(), other.values()));
    }

    private Optional<String> checkUnchanged(JsonShape shape, JsonNode read, List<String> keywords, String path) {
        return unless(
                !appliesTo(shape.type(), keywords.getFirst())
                        || shape.parts().stream()
                                .anyMatch(part -> keywords.stream()
                                        .allMatch(keyword -> sameness.holds(part.path(keyword), read.path(keyword)))),
                path,
                "the reader's " + String.join(" or ", keywords)
                        + " is new or changed, and may refuse what the writer sends");
    }

    private static Optional<String> unless(boolean holds, String path, String cause) {
        return holds ? Optional.empty() : Optional.of(Faults.at(path, cause));
    }

    private static <T> Optional<String> first(Iterable<T> items, Function<T, Optional<String>> check) {
        return Streams.stream(items).map(check).flatMap(Optional::stream).findFirst();
    }
}
