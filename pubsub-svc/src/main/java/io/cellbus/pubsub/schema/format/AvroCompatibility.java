package io.cellbus.pubsub.schema.format;

import com.google.common.base.Splitter;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;

/** Avro's own rules of resolution, and one more: a logical type must not change what a number means. */
final class AvroCompatibility {
    private AvroCompatibility() {}

    static Optional<String> firstBreak(Schema writer, Schema reader) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()
                .stream()
                .findFirst()
                .map(broken -> Faults.at(pathOf(broken.getLocation(), reader), causeOf(broken)))
                .or(() -> changedMeaning(writer, reader, Faults.ROOT, new HashSet<>()));
    }

    private static String causeOf(Incompatibility broken) {
        return switch (broken.getType()) {
            case READER_FIELD_MISSING_DEFAULT_VALUE -> "the writer lacks the field, and the reader gives it no default";
            case MISSING_ENUM_SYMBOLS -> "the reader lacks the symbols " + broken.getMessage() + ", and has no default";
            case NAME_MISMATCH ->
                "the reader has no name or alias " + broken.getWriterFragment().getFullName();
            case FIXED_SIZE_MISMATCH, TYPE_MISMATCH, MISSING_UNION_BRANCH -> broken.getMessage();
        };
    }

    /** The library counts fields by position, as in /fields/2/type/items. */
    private static String pathOf(String pointer, Schema reader) {
        StringBuilder path = new StringBuilder(Faults.ROOT);
        Schema type = reader;
        for (Iterator<String> steps = Splitter.on('/').split(pointer).iterator(); steps.hasNext(); ) {
            switch (steps.next()) {
                case "fields" -> {
                    Schema.Field field = type.getFields().get(Integer.parseInt(steps.next()));
                    path.append('.').append(field.name());
                    type = field.schema();
                }
                case "items" -> type = type.getElementType();
                case "values" -> type = type.getValueType();
                default -> {}
            }
        }
        return path.toString();
    }

    private static Optional<String> changedMeaning(
            Schema writer, Schema reader, String path, Set<List<String>> records) {
        if (writer.isUnion() || reader.isUnion()) {
            return branches(writer)
                    .flatMap(written -> branches(reader)
                            .filter(read -> !reader.isUnion() || resolves(written, read))
                            .flatMap(read -> changedMeaning(written, read, path, records).stream()))
                    .findFirst();
        }
        LogicalType written = writer.getLogicalType();
        LogicalType read = reader.getLogicalType();
        if (written != null
                && read != null
                && !(written.getName().equals(read.getName())
                        && (!(read instanceof LogicalTypes.Decimal) || read.equals(written)))) {
            return Optional.of(Faults.at(path, "the writer's " + writer + " would be misread as " + reader));
        }
        return switch (reader.getType()) {
            case ARRAY -> changedMeaning(writer.getElementType(), reader.getElementType(), path, records);
            case MAP -> changedMeaning(writer.getValueType(), reader.getValueType(), path, records);
            case RECORD ->
                !records.add(List.of(writer.getFullName(), reader.getFullName()))
                        ? Optional.empty()
                        : reader.getFields().stream()
                                .flatMap(field -> Optional.ofNullable(
                                        SchemaCompatibility.lookupWriterField(writer, field))
                                        .flatMap(source -> changedMeaning(
                                                source.schema(), field.schema(), path + "." + field.name(), records))
                                        .stream())
                                .findFirst();
            default -> Optional.empty();
        };
    }

    private static boolean resolves(Schema written, Schema read) {
        return (written.getType() == read.getType() && SchemaCompatibility.schemaNameEquals(read, written))
                || (written.getType() == Schema.Type.INT && read.getType() == Schema.Type.LONG);
    }

    private static Stream<Schema> branches(Schema type) {
        return type.isUnion() ? type.getTypes().stream() : Stream.of(type);
    }
}
