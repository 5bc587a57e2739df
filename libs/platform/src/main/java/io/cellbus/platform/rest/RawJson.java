package io.cellbus.platform.rest;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.cellbus.api.v1.CommonProto;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Prints messages that have raw_json fields, whose text would lose digits in any parsed form. */
final class RawJson {
    private static final Map<Descriptor, Boolean> WITHIN = new ConcurrentHashMap<>();

    private RawJson() {}

    static boolean marks(FieldDescriptor field) {
        return field.getOptions().getExtension(CommonProto.rawJson);
    }

    /** At any depth. */
    static boolean isWithin(Descriptor type) {
        return WITHIN.computeIfAbsent(
                type,
                root -> Streams.stream(Traverser.forGraph(RawJson::partsOf).breadthFirst(root))
                        .flatMap(part -> part.getFields().stream())
                        .anyMatch(RawJson::marks));
    }

    private static List<Descriptor> partsOf(Descriptor type) {
        return type.getFields().stream()
                .filter(field -> field.getJavaType() == FieldDescriptor.JavaType.MESSAGE)
                .map(FieldDescriptor::getMessageType)
                .toList();
    }

    static Buffer print(Message message, Buffer out) {
        out.appendString("{");
        String separator = "";
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (!field.hasPresence() || message.hasField(field)) {
                out.appendString(separator + '"' + field.getJsonName() + "\":");
                printValue(field, message.getField(field), out);
                separator = ",";
            }
        }
        return out.appendString("}");
    }

    private static void printValue(FieldDescriptor field, Object value, Buffer out) {
        switch (value) {
            case List<?> values -> {
                out.appendString("[");
                for (int i = 0; i < values.size(); i++) {
                    printValue(field, values.get(i), i == 0 ? out : out.appendString(","));
                }
                out.appendString("]");
            }
            case String json when marks(field) -> out.appendString(json);
            case String text ->
                out.appendString("\"")
                        .appendBytes(JsonStringEncoder.getInstance().quoteAsUTF8(text))
                        .appendString("\"");
            case Boolean flag -> out.appendString(flag.toString());
            case Message part when isWithin(part.getDescriptorForType()) -> print(part, out);
            case Message part -> out.appendBuffer(Buffer.buffer(ProtoJson.printPlain(part)));
            default -> throw new IllegalStateException(field.getFullName() + " cannot stand beside raw JSON.");
        }
    }
}
