package io.cellbus.cell.resources;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.Names;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads one YAML document into its proto. A field's type decides what a value is, so `no` and `007` stay text. */
record DocumentReader(String document) {
    private static final String KIND = "kind";

    Document read(Node root, String workspace) {
        Map<String, NodeTuple> entries = entries(root, "A document");
        NodeTuple kindEntry = entries.remove(KIND);
        if (kindEntry == null) {
            throw mistake(root, "kind is missing; add one, such as `kind: Topic`.");
        }
        String kindName = text(kindEntry.getValueNode(), KIND);
        Kind kind;
        try {
            kind = Kind.named(kindName);
        } catch (CellbusException e) {
            throw e.at(place(kindEntry.getValueNode()));
        }
        entries.remove(Fields.STATUS);
        Message resource = fill(kind.put().request().toBuilder(), entries, "");
        if (Fields.text(resource, Fields.WORKSPACE).isEmpty()) {
            resource = Fields.with(resource, Fields.WORKSPACE, workspace);
        }
        Document read = new Document(kind, resource, place(root));
        if (read.name().isEmpty()) {
            throw mistake(root, "name is missing; add one.");
        }
        try {
            Names.requirePossible(kind.noun(), read.name());
        } catch (CellbusException e) {
            throw e.at(place(entries.getOrDefault(Fields.NAME, kindEntry).getValueNode()));
        }
        return read;
    }

    private Message fill(Message.Builder message, Map<String, NodeTuple> entries, String parent) {
        Set<FieldDescriptor> given = new HashSet<>();
        entries.forEach((name, entry) -> {
            FieldDescriptor field = field(message.getDescriptorForType(), name, entry.getKeyNode());
            String path = parent + name;
            if (!given.add(field)) {
                throw mistake(entry.getKeyNode(), path + " is given twice.");
            }
            OneofDescriptor choice = field.getRealContainingOneof();
            if (choice != null && message.hasOneof(choice)) {
                throw mistake(
                        entry.getKeyNode(),
                        "Give " + message.getOneofFieldDescriptor(choice).getJsonName() + " or " + name
                                + ", not both.");
            }
            Node value = entry.getValueNode();
            if (value.getTag().equals(Tag.NULL)) {
                requireSpelledOut(value, path);
            } else if (field.isMapField()) {
                entries(value, path).forEach((key, item) -> {
                    Message.Builder pair = message.newBuilderForField(field);
                    List<FieldDescriptor> parts = field.getMessageType().getFields();
                    pair.setField(parts.get(0), key);
                    pair.setField(parts.get(1), value(pair, parts.get(1), item.getValueNode(), path + "." + key));
                    message.addRepeatedField(field, pair.build());
                });
            } else if (!field.isRepeated()) {
                message.setField(field, value(message, field, value, path));
            } else if (value instanceof SequenceNode items) {
                items.getValue().forEach(item -> message.addRepeatedField(field, value(message, field, item, path)));
            } else {
                throw mistake(value, path + " takes a list, such as [a, b].");
            }
        });
        return message.build();
    }

    private Object value(Message.Builder parent, FieldDescriptor field, Node node, String path) {
        if (field.getJavaType() == JavaType.MESSAGE
                && !field.getMessageType().getFile().getPackage().equals("google.protobuf")) {
            return fill(parent.newBuilderForField(field), entries(node, path), path + ".");
        }
        String text = text(node, path);
        if (field.getJavaType() == JavaType.STRING) {
            return text;
        }
        // REST's own parser takes every scalar as a string, so both read a value alike.
        JsonElement value = new JsonPrimitive(
                switch (field.getJavaType()) {
                    case ENUM -> text.toUpperCase(Locale.ROOT);
                    case BOOLEAN -> text.toLowerCase(Locale.ROOT);
                    default -> text;
                });
        JsonArray list = new JsonArray();
        list.add(value);
        JsonObject json = new JsonObject();
        json.add(field.getJsonName(), field.isRepeated() ? list : value);
        Message.Builder parsed = parent.getDefaultInstanceForType().newBuilderForType();
        try {
            JsonFormat.parser().merge(json.toString(), parsed);
        } catch (InvalidProtocolBufferException e) {
            throw mistake(node, path + " takes " + expectation(field) + ", and not \"" + text + "\".");
        }
        return field.isRepeated() ? parsed.getRepeatedField(field, 0) : parsed.getField(field);
    }

    private static String expectation(FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case INT, LONG -> "a whole number";
            case FLOAT, DOUBLE -> "a number";
            case BOOLEAN -> "true or false";
            case STRING, BYTE_STRING -> "base64";
            case ENUM ->
                "one of "
                        + field.getEnumType().getValues().stream()
                                .skip(1)
                                .map(EnumValueDescriptor::getName)
                                .toList();
            case MESSAGE ->
                field.getMessageType().getName().equals("Duration")
                        ? "a number of seconds, such as 3600s"
                        : "a time, such as 2030-01-31T12:00:00Z";
        };
    }

    private FieldDescriptor field(Descriptor type, String name, Node key) {
        return type.getFields().stream()
                .filter(field ->
                        field.getJsonName().equals(name) || field.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> mistake(
                        key,
                        type.getName() + " has no field \"" + name + "\". Its fields are "
                                + type.getFields().stream()
                                        .map(FieldDescriptor::getJsonName)
                                        .toList() + "."));
    }

    private Map<String, NodeTuple> entries(Node node, String what) {
        if (!(node instanceof MappingNode mapping)) {
            throw mistake(node, what + " takes `field: value` lines. Put --- between documents.");
        }
        Map<String, NodeTuple> entries = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            String name = text(entry.getKeyNode(), "A field's name");
            if (entries.put(name, entry) != null) {
                throw mistake(entry.getKeyNode(), name + " is given twice. Put --- between documents.");
            }
        }
        return entries;
    }

    private String text(Node node, String path) {
        if (!(node instanceof ScalarNode scalar)) {
            throw mistake(node, path + " takes a single value.");
        }
        requireSpelledOut(node, path);
        return scalar.getValue();
    }

    /** YAML reads `topics: #` as no value and a comment, and `!x` as a tag on no value. */
    private void requireSpelledOut(Node node, String path) {
        if (node instanceof ScalarNode scalar
                && scalar.isPlain()
                && scalar.getValue().isEmpty()) {
            throw mistake(node, path + " has no value. Give one, in quotes if it starts with #, or leave it out.");
        }
    }

    private CellbusException mistake(Node node, String detail) {
        return Reason.INVALID_ARGUMENT.because(detail).at(place(node));
    }

    private String place(Node node) {
        return document + ", line " + (node.getStartMark().getLine() + 1);
    }
}
