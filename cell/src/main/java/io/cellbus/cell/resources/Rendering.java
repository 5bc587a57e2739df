package io.cellbus.cell.resources;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.cellbus.cell.cli.Table;
import io.cellbus.cell.cli.Terminal;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Resources as a table, as REST's JSON, and as YAML that apply takes. */
final class Rendering {
    private Rendering() {}

    static String json(Message resource) {
        return pretty(tree(resource));
    }

    /** Like REST's list, with all its pages in one. */
    static String json(Kind kind, List<Message> resources) {
        JsonArray items = new JsonArray();
        resources.forEach(resource -> items.add(tree(resource)));
        JsonObject page = new JsonObject();
        page.add(kind.list().method().getOutputType().findFieldByNumber(1).getJsonName(), items);
        return pretty(page);
    }

    /** Leaves out the workspace and the etag, so that it applies later and elsewhere. */
    static String yaml(Kind kind, List<Message> resources) {
        DumperOptions style = new DumperOptions();
        style.setSplitLines(false);
        StringWriter text = new StringWriter();
        for (Message resource : resources) {
            JsonObject document = new JsonObject();
            document.addProperty("kind", kind.name());
            document.asMap().putAll(tree(resource).asMap());
            document.remove(Fields.WORKSPACE);
            document.remove(Fields.ETAG);
            text.write(text.getBuffer().isEmpty() ? "" : "---\n");
            new Yaml(style).serialize(node(document), text);
        }
        return text.toString();
    }

    static String table(Kind kind, List<Message> resources) {
        return table(Fields.NAME + " " + kind.columns(), resources);
    }

    /** The columns are paths of fields, split by spaces. */
    static String table(String paths, List<? extends Message> resources) {
        List<String> columns = Splitter.on(' ').splitToList(paths);
        List<List<String>> rows = new ArrayList<>();
        rows.add(columns.stream()
                .map(path -> CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, path.replaceAll(".*\\.", "")))
                .toList());
        for (Message resource : resources) {
            JsonObject tree = tree(resource);
            rows.add(columns.stream().map(path -> cell(tree, path)).toList());
        }
        return new Table(columns.size(), column -> false).lines(rows);
    }

    private static String cell(JsonObject resource, String path) {
        JsonElement value = resource;
        for (String name : Splitter.on('.').split(path)) {
            value = value instanceof JsonObject parent ? parent.get(name) : null;
        }
        String text = brief(value);
        return text.isEmpty() ? "-" : Terminal.printable(text);
    }

    private static String brief(@Nullable JsonElement value) {
        return switch (value) {
            case null -> "";
            case JsonArray items ->
                items.asList().stream().map(Rendering::brief).collect(joining(","));
            case JsonObject fields ->
                fields.asMap().values().stream().map(Rendering::brief).collect(joining(" ", "(", ")"));
            default -> value.getAsString();
        };
    }

    private static Node node(JsonElement value) {
        return switch (value) {
            case JsonArray items ->
                new SequenceNode(
                        Tag.SEQ, items.asList().stream().map(Rendering::node).toList(), FlowStyle.BLOCK);
            case JsonObject fields ->
                new MappingNode(
                        Tag.MAP,
                        fields.entrySet().stream()
                                .map(field -> new NodeTuple(scalar(Tag.STR, field.getKey()), node(field.getValue())))
                                .toList(),
                        FlowStyle.BLOCK);
            case JsonPrimitive flag when flag.isBoolean() -> scalar(Tag.BOOL, flag.getAsString());
            case JsonPrimitive number
            when number.isNumber() ->
                scalar(number.getAsString().contains(".") ? Tag.FLOAT : Tag.INT, number.getAsString());
            default -> scalar(Tag.STR, value.getAsString());
        };
    }

    /** Only double quotes can hold every character. The emitter adds quotes where plain text would be misread. */
    private static Node scalar(Tag tag, String text) {
        boolean printable = Terminal.printable(text).equals(text);
        return new ScalarNode(tag, text, null, null, printable ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
    }

    private static String pretty(JsonElement value) {
        return new GsonBuilder()
                        .setPrettyPrinting()
                        .disableHtmlEscaping()
                        .create()
                        .toJson(value) + "\n";
    }

    private static JsonObject tree(Message resource) {
        try {
            return JsonParser.parseString(JsonFormat.printer()
                            .alwaysPrintFieldsWithNoPresence()
                            .print(resource))
                    .getAsJsonObject();
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException(e);
        }
    }
}
