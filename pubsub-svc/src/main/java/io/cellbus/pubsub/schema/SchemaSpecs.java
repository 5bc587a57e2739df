package io.cellbus.pubsub.schema;

import com.google.common.base.CharMatcher;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import io.cellbus.platform.Names;
import io.cellbus.platform.resource.Specs;
import io.cellbus.pubsub.catalog.Catalog;

/** A schema's defaults and rules. */
public final class SchemaSpecs {
    private static final Schema DEFAULTS = Schema.newBuilder()
            .setType(Schema.Type.JSON_SCHEMA)
            .setCompatibility(Schema.Compatibility.BACKWARD)
            .build();

    private SchemaSpecs() {}

    /** Fills in the defaults, and throws for a spec that breaks a rule. How a file was saved makes no new version. */
    public static Schema complete(Schema requested) {
        Names.requireChosen(Catalog.SCHEMA_KIND.name(), requested.getName());
        Schema schema = Specs.withDefaults(requested, DEFAULTS);
        Limits.requireBytes("The definition", schema.getDefinitionBytes().size(), Limits.SCHEMA_BYTES);
        String definition = CharMatcher.is('\uFEFF')
                .trimLeadingFrom(schema.getDefinition())
                .replace("\r\n", "\n")
                .strip();
        if (definition.isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("definition is missing. Give the schema's text, as a string.");
        }
        if (schema.getCompatibility() == Schema.Compatibility.UNRECOGNIZED) {
            throw Reason.INVALID_ARGUMENT.because("compatibility must be BACKWARD, FORWARD, FULL or NONE.");
        }
        if (!schema.getMessageType().isEmpty() && schema.getType() != Schema.Type.PROTOBUF) {
            throw Reason.INVALID_ARGUMENT.because("messageType is only for a schema of type PROTOBUF.");
        }
        return schema.toBuilder()
                .setDefinition(definition)
                .clearEtag()
                .clearStatus()
                .build();
    }

    static boolean defineTheSame(Schema one, Schema other) {
        return one.getDefinition().equals(other.getDefinition())
                && one.getMessageType().equals(other.getMessageType());
    }
}
