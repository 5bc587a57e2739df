package io.cellbus.pubsub.schema.format;

import io.cellbus.api.Texts;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;
import org.jspecify.annotations.Nullable;

/**
 * Avro's own rules of resolution, and one more: a logical type must not change what a number means. The library judges
 * only types that hold no others, as it would keep the result for every pair of two unions' branches. For one thread.
 */
final class AvroCompatibility {
    private static final Set<Schema.Type> PROMOTABLE = Set.of(
            Schema.Type.INT,
            Schema.Type.LONG,
            Schema.Type.FLOAT,
            Schema.Type.DOUBLE,
            Schema.Type.STRING,
            Schema.Type.BYTES);

    private final ComparedPairs compared = new ComparedPairs();
    private final Effort effort;

    AvroCompatibility(Effort effort) {
        this.effort = effort;
    }

    Optional<String> firstBreak(Schema writer, Schema reader, String path) {
        effort.spend(1);
        if (writer.isUnion()) {
            return writer.getTypes().stream()
                    .flatMap(branch -> firstBreak(branch, reader, path).stream())
                    .findFirst();
        }
        if (reader.isUnion()) {
            return branchFor(writer, reader)
                    .map(branch -> firstBreak(writer, branch, path))
                    .orElseGet(() -> Optional.of(
                            Faults.at(path, "the reader's union has no branch for " + writer.getFullName())));
        }
        if (writer.getType() != reader.getType()) {
            return breakInValue(writer, reader, path);
        }
        return switch (reader.getType()) {
            case ARRAY -> firstBreak(writer.getElementType(), reader.getElementType(), path);
            case MAP -> firstBreak(writer.getValueType(), reader.getValueType(), path);
            case RECORD -> isNew(writer, reader) ? breakInRecord(writer, reader, path) : Optional.empty();
            case ENUM -> isNew(writer, reader) ? breakInValue(writer, reader, path) : Optional.empty();
            default -> breakInValue(writer, reader, path);
        };
    }

    private boolean isNew(Schema writer, Schema reader) {
        return compared.add(writer.getFullName(), reader.getFullName());
    }

    /** The same type, or else the first that it resolves to. */
    private Optional<Schema> branchFor(Schema writer, Schema union) {
        return Optional.ofNullable(union.getIndexNamed(writer.getFullName()))
                .map(union.getTypes()::get)
                .or(() -> {
                    effort.spend(union.getTypes().size());
                    return union.getTypes().stream()
                            .filter(branch -> branch.getType() == writer.getType()
                                    ? SchemaCompatibility.schemaNameEquals(branch, writer)
                                    : PROMOTABLE.contains(writer.getType())
                                            && PROMOTABLE.contains(branch.getType())
                                            && incompatibility(writer, branch).isEmpty())
                            .findFirst();
                });
    }

    private Optional<String> breakInRecord(Schema writer, Schema reader, String path) {
        if (!SchemaCompatibility.schemaNameEquals(reader, writer)) {
            return Optional.of(Faults.at(path, lacksName(writer)));
        }
        for (Schema.Field field : reader.getFields()) {
            effort.spend(1L + field.aliases().size());
            String place = Texts.cut(path, 200) + "." + field.name();
            Schema.Field source = SchemaCompatibility.lookupWriterField(writer, field);
            if (source == null && !field.hasDefaultValue()) {
                return Optional.of(Faults.at(place, "the writer lacks the field, and the reader gives it no default"));
            }
            Optional<String> broken =
                    source == null ? Optional.empty() : firstBreak(source.schema(), field.schema(), place);
            if (broken.isPresent()) {
                return broken;
            }
        }
        return Optional.empty();
    }

    private static Optional<String> breakInValue(Schema writer, Schema reader, String path) {
        return incompatibility(writer, reader)
                .map(broken -> switch (broken.getType()) {
                    case MISSING_ENUM_SYMBOLS ->
                        "the reader lacks the symbols " + broken.getMessage() + ", and has no default";
                    case NAME_MISMATCH -> lacksName(writer);
                    default -> broken.getMessage();
                })
                .or(() -> changesMeaning(writer.getLogicalType(), reader.getLogicalType())
                        ? Optional.of("the writer's " + writer + " would be misread as " + reader)
                        : Optional.empty())
                .map(cause -> Faults.at(path, cause));
    }

    private static Optional<Incompatibility> incompatibility(Schema writer, Schema reader) {

        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()
                .stream()
                .findFirst();
    }

    private static String lacksName(Schema writer) {
        return "the reader has no name or alias " + writer.getFullName();
    }

    private static boolean changesMeaning(@Nullable LogicalType written, @Nullable LogicalType read) {
        return written != null
                && read != null
                && !(written.getName().equals(read.getName())
                        && (!(read instanceof LogicalTypes.Decimal) || read.equals(written)));
    }
}
