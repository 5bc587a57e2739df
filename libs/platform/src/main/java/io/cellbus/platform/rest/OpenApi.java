package io.cellbus.platform.rest;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.TopicMessage;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Describes RPCs as an OpenAPI 3.1 document. */
final class OpenApi {
    private final ProtoComments comments = new ProtoComments();
    private final JsonObject schemas = new JsonObject();

    /** By route shape: OpenAPI forbids two paths that differ only in their variables' names. */
    private final Map<String, Path> paths = new TreeMap<>();

    private record Path(HttpBinding first, JsonObject item) {}

    void add(MethodDescriptor rpc, HttpBinding binding) {
        boolean main = HttpBinding.of(rpc).getFirst().equals(binding);
        String replyType = rpc.isServerStreaming() ? EventStream.MEDIA_TYPE : RestRoutes.JSON;
        JsonObject operation = JsonObject.of(
                "operationId", main ? rpc.getName() : rpc.getName() + "By" + binding.method(),
                "summary", comments.of(rpc),
                "tags", JsonArray.of(rpc.getService().getName()));
        if (binding.hasBody()) {
            operation.put("requestBody", content(RestRoutes.JSON, rpc.getInputType()));
        } else {
            operation.put("parameters", queryParameters(rpc.getInputType(), binding.variables()));
        }
        operation.put(
                "responses",
                JsonObject.of(
                        "200",
                        content(replyType, rpc.getOutputType()).put("description", "Success."),
                        "default",
                        content(RestRoutes.PROBLEM_JSON, Problem.getDescriptor())
                                .put("description", "An error.")));
        paths.computeIfAbsent(binding.route().replaceAll(":\\w+", ":"), shape -> path(binding))
                .item()
                .put(binding.method().name().toLowerCase(Locale.ROOT), operation);
    }

    JsonObject document() {
        JsonObject items = new JsonObject();
        paths.values().forEach(path -> items.put(path.first().template(), path.item()));
        JsonObject bearer = JsonObject.of("bearer", JsonObject.of("type", "http", "scheme", "bearer"));
        return JsonObject.of(
                "openapi", "3.1.0",
                "info", JsonObject.of("title", "Cellbus", "version", "v1"),
                "security", JsonArray.of(JsonObject.of("bearer", JsonArray.of())),
                "paths", items,
                "components", JsonObject.of("schemas", schemas, "securitySchemes", bearer));
    }

    private static Path path(HttpBinding binding) {
        JsonArray parameters = new JsonArray();
        binding.variables()
                .forEach(name -> parameters.add(
                        JsonObject.of("name", name, "in", "path", "required", true, "schema", type("string"))));
        return new Path(binding, JsonObject.of("parameters", parameters));
    }

    private JsonArray queryParameters(Descriptor request, List<String> inPath) {
        JsonArray parameters = new JsonArray();
        request.getFields().stream()
                .filter(field -> !inPath.contains(field.getName()))
                .forEach(field -> parameters.add(
                        JsonObject.of("name", field.getJsonName(), "in", "query", "schema", fieldSchema(field))));
        return parameters;
    }

    private JsonObject content(String mediaType, Descriptor message) {
        return JsonObject.of("content", JsonObject.of(mediaType, JsonObject.of("schema", messageSchema(message))));
    }

    private JsonObject messageSchema(Descriptor message) {
        return switch (message.getFullName()) {
            case "google.protobuf.Duration" -> type("string").put("pattern", "^-?[0-9]+(\\.[0-9]+)?s$");
            case "google.protobuf.Timestamp" -> type("string").put("format", "date-time");
            default -> {
                if (!schemas.containsKey(message.getName())) {
                    JsonObject properties = new JsonObject();
                    schemas.put(message.getName(), type("object").put("properties", properties));
                    message.getFields().forEach(field -> properties.put(field.getJsonName(), fieldSchema(field)));
                }
                yield JsonObject.of("$ref", "#/components/schemas/" + message.getName());
            }
        };
    }

    private JsonObject fieldSchema(FieldDescriptor field) {
        JsonObject schema;
        if (field.equals(TopicMessage.getDescriptor().findFieldByNumber(TopicMessage.JSON_FIELD_NUMBER))) {
            schema = new JsonObject();
        } else if (field.isMapField()) {
            schema = type("object")
                    .put(
                            "additionalProperties",
                            valueSchema(field.getMessageType().findFieldByName("value")));
        } else {
            schema = field.isRepeated() ? type("array").put("items", valueSchema(field)) : valueSchema(field);
        }
        String comment = comments.of(field);
        return comment.isEmpty() ? schema : schema.put("description", comment);
    }

    private JsonObject valueSchema(FieldDescriptor field) {
        if (RawJson.marks(field)) {
            return new JsonObject();
        }
        return switch (field.getJavaType()) {
            case INT -> type("integer").put("format", "int32");
            case LONG -> type("string").put("format", "int64");
            case FLOAT, DOUBLE -> type("number");
            case BOOLEAN -> type("boolean");
            case STRING -> type("string");
            case BYTE_STRING -> type("string").put("contentEncoding", "base64");
            case ENUM ->
                type("string")
                        .put(
                                "enum",
                                new JsonArray(field.getEnumType().getValues().stream()
                                        .map(EnumValueDescriptor::getName)
                                        .toList()));
            case MESSAGE -> messageSchema(field.getMessageType());
        };
    }

    private static JsonObject type(String name) {
        return JsonObject.of("type", name);
    }
}
