package io.cellbus.pubsub.schema.format;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import io.cellbus.platform.Failures;
import io.quarkus.runtime.annotations.RegisterResourceBundle;
import java.util.Optional;

/** One version of a schema, compiled. Thread-safe; its methods need a thread with a deep stack. */
@RegisterResourceBundle(bundleName = "jsv-messages")
public sealed interface Definition permits JsonDefinition, AvroDefinition, ProtobufDefinition {
    /** Throws INVALID_ARGUMENT for a definition that is wrong, or past a limit. */
    static Definition compile(Schema spec) {
        try {
            return switch (spec.getType()) {
                case JSON_SCHEMA -> new JsonDefinition(spec.getDefinition());
                case AVRO -> new AvroDefinition(spec.getDefinition());
                case PROTOBUF ->
                    new ProtobufDefinition(ProtoSource.messageOf(spec.getDefinition(), spec.getMessageType()));
                default -> throw Reason.INVALID_ARGUMENT.because("type must be JSON_SCHEMA, AVRO or PROTOBUF.");
            };
        } catch (CellbusException e) {
            throw e;
        } catch (RuntimeException e) {
            // The three parsers report bad input through many kinds of exception.
            throw Faults.ofDefinition(Failures.rootMessage(e));
        } catch (StackOverflowError e) {
            throw Faults.ofDefinition("it nests too deeply, or refers to itself without end");
        }
    }

    /** Throws SCHEMA_VIOLATION, which names the field, or TOO_LARGE if the check would take too much work. */
    void validate(Form form, Region payload, Effort effort);

    /**
     * What keeps this definition from reading every message of the writer's, if anything.
     *
     * @param writer of the same type
     */
    Optional<String> cannotRead(Definition writer);
}
