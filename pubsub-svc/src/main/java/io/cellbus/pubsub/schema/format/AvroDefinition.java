package io.cellbus.pubsub.schema.format;

import com.google.common.collect.Lists;
import io.cellbus.api.Form;
import io.cellbus.api.batch.Region;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/** An Avro schema. A payload is one datum in the binary encoding, with no header. */
final class AvroDefinition implements Definition {
    /** Of the schema with every named type written out where it is used, which is how the library walks it. */
    private static final long MAX_EXPANDED_TYPES = 100_000;

    private final Schema schema;
    private final int sourceChars;

    AvroDefinition(String text) {
        ExactJson.definition(text);
        // Checking defaults walks the schema too, so its size comes first.
        expandedSize(new Schema.Parser().setValidateDefaults(false).parse(text), new IdentityHashMap<>());
        this.schema = new Schema.Parser().parse(text);
        this.sourceChars = text.length();
    }

    private static long expandedSize(Schema type, IdentityHashMap<Schema, Long> known) {
        Long size = known.putIfAbsent(type, 1L);
        if (size != null) {
            return size;
        }
        List<Schema> parts = switch (type.getType()) {
            case RECORD -> Lists.transform(type.getFields(), Schema.Field::schema);
            case UNION -> type.getTypes();
            case ARRAY -> List.of(type.getElementType());
            case MAP -> List.of(type.getValueType());
            default -> List.of();
        };
        long total =
                1 + parts.stream().mapToLong(part -> expandedSize(part, known)).sum();
        if (total > MAX_EXPANDED_TYPES) {
            throw Faults.ofDefinition("written out, it has more than " + MAX_EXPANDED_TYPES + " types");
        }
        known.put(type, total);
        return total;
    }

    @Override
    public void validate(Form form, Region payload, Effort effort) {
        Faults.requireBinary(form, "Avro");
        new AvroDatum(payload, effort).requireOne(schema);
    }

    @Override
    public Optional<String> cannotRead(Definition writer) {
        AvroDefinition other = (AvroDefinition) writer;
        return new AvroCompatibility(new Effort(sourceChars + other.sourceChars))
                .firstBreak(other.schema, schema, Faults.ROOT);
    }
}
