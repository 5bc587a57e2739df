package io.cellbus.pubsub.schema.format;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.ProtoType;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.platform.Failures;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import kotlin.ranges.IntRange;

/**
 * Turns the text of a .proto file into descriptors: Wire parses it, and protobuf-java links and checks it. Options,
 * services and extensions do not bear on what a payload may hold, and are left out.
 */
final class ProtoSource {
    private static final String FILE = "definition";

    private ProtoSource() {}

    /** @param name with or without the package; empty for the file's only message */
    static Descriptor messageOf(String text, String name) {
        FileDescriptor file = link(ProtoParser.Companion.parse(Location.get(FILE), text));
        if (name.isEmpty() && file.getMessageTypes().size() == 1) {
            return file.getMessageTypes().getFirst();
        }
        return withNested(file.getMessageTypes())
                .filter(message ->
                        Stream.of(name, file.getPackage() + "." + name).anyMatch(message.getFullName()::equals))
                .findFirst()
                .orElseThrow(() -> Reason.INVALID_ARGUMENT.because("messageType must name a message of the definition: "
                        + Texts.cut(
                                Lists.transform(file.getMessageTypes(), Descriptor::getName)
                                        .toString(),
                                200) + "."));
    }

    private static Stream<Descriptor> withNested(List<Descriptor> messages) {
        return messages.stream()
                .flatMap(message -> Stream.concat(Stream.of(message), withNested(message.getNestedTypes())));
    }

    private static FileDescriptor link(ProtoFileElement source) {
        List<String> imports = Stream.of(source.getImports(), source.getPublicImports(), source.getWeakImports())
                .flatMap(List::stream)
                .toList();
        FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder()
                .setName(FILE)
                .setPackage(Strings.nullToEmpty(source.getPackageName()))
                .setSyntax(source.getSyntax() == Syntax.PROTO_3 ? "proto3" : "proto2")
                .addAllDependency(imports);
        addTypes(source.getTypes(), 1, file::addMessageType, file::addEnumType);
        try {
            return FileDescriptor.buildFrom(
                    file.build(), imports.stream().map(ProtoSource::wellKnown).toArray(FileDescriptor[]::new));
        } catch (DescriptorValidationException e) {
            throw Faults.ofDefinition(Failures.rootMessage(e));
        }
    }

    private static FileDescriptor wellKnown(String path) {
        return Stream.of(
                        AnyProto.getDescriptor(),
                        DescriptorProtos.getDescriptor(),
                        DurationProto.getDescriptor(),
                        EmptyProto.getDescriptor(),
                        FieldMaskProto.getDescriptor(),
                        StructProto.getDescriptor(),
                        TimestampProto.getDescriptor(),
                        WrappersProto.getDescriptor())
                .filter(file -> file.getName().equals(path))
                .findFirst()
                .orElseThrow(
                        () -> Faults.ofDefinition(
                                "it imports \"" + Texts.cut(path, 200)
                                        + "\", and Cellbus loads no file but the well-known types. Put those messages in the definition"));
    }

    private static void addTypes(
            List<TypeElement> types,
            int depth,
            Consumer<DescriptorProto> messages,
            Consumer<EnumDescriptorProto> enums) {
        for (TypeElement type : types) {
            if (depth > Limits.SCHEMA_DEPTH) {
                throw Faults.ofDefinition("it nests deeper than " + Limits.SCHEMA_DEPTH + " levels");
            }
            if (type instanceof EnumElement source) {
                EnumDescriptorProto.Builder built =
                        EnumDescriptorProto.newBuilder().setName(source.getName());
                source.getConstants()
                        .forEach(constant -> built.addValueBuilder()
                                .setName(constant.getName())
                                .setNumber(constant.getTag()));
                enums.accept(built.build());
            } else {
                messages.accept(message((MessageElement) type, depth));
            }
        }
    }

    private static DescriptorProto message(MessageElement source, int depth) {
        if (!source.getGroups().isEmpty()
                || source.getOneOfs().stream()
                        .anyMatch(choice -> !choice.getGroups().isEmpty())) {
            throw Faults.ofDefinition(source.getName() + " has a group; use a nested message");
        }
        DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(source.getName());
        addTypes(source.getNestedTypes(), depth + 1, message::addNestedType, message::addEnumType);
        source.getFields().forEach(field -> addField(field, message));
        for (OneOfElement choice : source.getOneOfs()) {
            choice.getFields().forEach(field -> addField(field, message).setOneofIndex(message.getOneofDeclCount()));
            message.addOneofDeclBuilder().setName(choice.getName());
        }
        // Both kinds of range hold numbers that a payload may use without a field.
        source.getReserveds().forEach(reserved -> reserved.getValues().forEach(numbers -> reserve(numbers, message)));
        source.getExtensions().forEach(range -> range.getValues().forEach(numbers -> reserve(numbers, message)));
        return message.build();
    }

    private static void reserve(Object numbers, DescriptorProto.Builder message) {
        if (numbers instanceof Integer number) {
            message.addReservedRangeBuilder().setStart(number).setEnd(number + 1);
        } else if (numbers instanceof IntRange range) {
            message.addReservedRangeBuilder().setStart(range.getFirst()).setEnd(range.getLast() + 1);
        }
    }

    private static FieldDescriptorProto.Builder addField(FieldElement source, DescriptorProto.Builder message) {
        FieldDescriptorProto.Builder field =
                message.addFieldBuilder().setName(source.getName()).setNumber(source.getTag());
        ProtoType type = ProtoType.get(source.getType());
        if (!type.isMap()) {
            return typed(field, type)
                    .setLabel(
                            source.getLabel() == Field.Label.REPEATED
                                    ? FieldDescriptorProto.Label.LABEL_REPEATED
                                    : source.getLabel() == Field.Label.REQUIRED
                                            ? FieldDescriptorProto.Label.LABEL_REQUIRED
                                            : FieldDescriptorProto.Label.LABEL_OPTIONAL);
        }
        DescriptorProto.Builder entry = message.addNestedTypeBuilder().setName(source.getName() + "_Entry");
        entry.getOptionsBuilder().setMapEntry(true);
        typed(entry.addFieldBuilder().setName("key").setNumber(1), Objects.requireNonNull(type.getKeyType()));
        typed(entry.addFieldBuilder().setName("value").setNumber(2), Objects.requireNonNull(type.getValueType()));
        return field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED).setTypeName(entry.getName());
    }

    private static FieldDescriptorProto.Builder typed(FieldDescriptorProto.Builder field, ProtoType type) {
        return type.isScalar()
                ? field.setType(FieldDescriptorProto.Type.valueOf(
                        "TYPE_" + type.toString().toUpperCase(Locale.ROOT)))
                : field.setTypeName(type.toString());
    }
}
