package io.cellbus.pubsub.schema.format;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import io.cellbus.api.Texts;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a reader's message type takes every value that a writer's can hold, unchanged. For one thread. */
final class ProtobufCompatibility {
    /** For a writer's type, the other types that read all its values. */
    private static final ImmutableSetMultimap<FieldDescriptor.Type, FieldDescriptor.Type> WIDER =
            ImmutableSetMultimap.<FieldDescriptor.Type, FieldDescriptor.Type>builder()
                    .put(FieldDescriptor.Type.INT32, FieldDescriptor.Type.INT64)
                    .putAll(FieldDescriptor.Type.UINT32, FieldDescriptor.Type.UINT64, FieldDescriptor.Type.INT64)
                    .put(FieldDescriptor.Type.SINT32, FieldDescriptor.Type.SINT64)
                    .putAll(FieldDescriptor.Type.ENUM, FieldDescriptor.Type.INT32, FieldDescriptor.Type.INT64)
                    .put(FieldDescriptor.Type.STRING, FieldDescriptor.Type.BYTES)
                    .put(FieldDescriptor.Type.MESSAGE, FieldDescriptor.Type.BYTES)
                    .build();

    private final ComparedPairs compared = new ComparedPairs();

    Optional<String> firstBreak(Descriptor writer, Descriptor reader, String path) {
        if (isWellKnown(writer) && isWellKnown(reader) && !writer.getFullName().equals(reader.getFullName())) {
            return Optional.of(Faults.at(
                    path,
                    "it is " + writer.getFullName() + " to the writer, and " + reader.getFullName()
                            + " to the reader"));
        }
        if (!compared.add(writer.getFullName(), reader.getFullName())) {
            return Optional.empty();
        }
        for (FieldDescriptor read : reader.getFields()) {
            String place = Texts.cut(path, 200) + "." + read.getName();
            FieldDescriptor written = writer.findFieldByNumber(read.getNumber());
            Optional<String> broken = conflict(writer, written, read).map(cause -> Faults.at(place, cause));
            if (broken.isEmpty() && written != null && read.getType() == FieldDescriptor.Type.MESSAGE) {
                broken = firstBreak(written.getMessageType(), read.getMessageType(), place);
            }
            if (broken.isPresent()) {
                return broken;
            }
        }
        return reader.getOneofs().stream()
                .filter(choice -> joinsSeparateFields(writer, choice))
                .findFirst()
                .map(choice -> Faults.at(
                        path + "." + choice.getName(),
                        "the writer may set several of its fields, and the reader keeps one"));
    }

    /** Such a type means more than its fields: Timestamp and Duration have the same ones. */
    private static boolean isWellKnown(Descriptor type) {
        return type.getFile().getPackage().equals("google.protobuf");
    }

    private static Optional<String> conflict(
            Descriptor writer, @Nullable FieldDescriptor written, FieldDescriptor read) {
        FieldDescriptor namesake = writer.findFieldByName(read.getName());
        if (namesake != null && namesake.getNumber() != read.getNumber()) {
            return Optional.of("it is field " + namesake.getNumber() + " to the writer, and " + read.getNumber()
                    + " to the reader");
        }
        if (read.isRequired() && (written == null || !written.isRequired())) {
            return Optional.of("the reader requires it, and the writer may leave it out");
        }
        if (written == null) {
            return Optional.empty();
        }
        if ((written.getType() != read.getType() && !WIDER.containsEntry(written.getType(), read.getType()))
                || (written.isRepeated() && !read.isRepeated())
                || (read.isMapField() && !written.isMapField())) {
            return Optional.of("field " + read.getNumber() + " is " + typeOf(written) + " to the writer, and "
                    + typeOf(read) + " to the reader");
        }
        return read.getType() == FieldDescriptor.Type.ENUM
                ? conflict(written.getEnumType(), read.getEnumType())
                : Optional.empty();
    }

    private static Optional<String> conflict(EnumDescriptor writer, EnumDescriptor reader) {
        for (EnumValueDescriptor written : writer.getValues()) {
            EnumValueDescriptor namesake = reader.findValueByName(written.getName());
            if (namesake != null && namesake.getNumber() != written.getNumber()) {
                return Optional.of(written.getName() + " is " + written.getNumber() + " to the writer, and "
                        + namesake.getNumber() + " to the reader");
            }
            if (reader.isClosed() && reader.findValueByNumber(written.getNumber()) == null) {
                return Optional.of("the reader's enum lacks " + written.getName());
            }
        }
        return Optional.empty();
    }

    private static boolean joinsSeparateFields(Descriptor writer, OneofDescriptor choice) {
        return choice.getFields().stream()
                        .flatMap(read -> Stream.ofNullable(writer.findFieldByNumber(read.getNumber())))
                        .map(written -> written.getContainingOneof() == null ? written : written.getContainingOneof())
                        .distinct()
                        .count()
                > 1;
    }

    static String typeOf(FieldDescriptor field) {
        return field.isMapField()
                ? "map"
                : (field.isRepeated() ? "repeated " : "")
                        + field.getType().name().toLowerCase(Locale.ROOT);
    }
}
