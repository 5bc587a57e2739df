package io.cellbus.pubsub.schema;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.schema.format.Definition;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Holds messages to a schema: each to the version that it names, or else to the latest, which it is then stamped with.
 * A tombstone has no payload to check. For one thread, which it may block.
 */
public final class Contract {
    /** The field, its length, and the longer mask. */
    private static final int STAMP_BYTES = 6;

    private final Schema latest;
    private final Function<Integer, Definition> load;
    private final Map<Integer, Definition> definitions = new HashMap<>();

    Contract(Schema latest, Function<Integer, Definition> load) {
        this.latest = latest;
        this.load = load;
    }

    /** The caller has checked that the payload has its form. */
    public Message stamp(Message message) {
        if (message.tombstone()) {
            return message;
        }
        int version = versionFor(message.schemaVersion());
        check(version, definitionOf(version), message.form(), Region.of(message.payload()));
        return message.withSchemaVersion(version);
    }

    /** Gives back the same batch if all its records name their versions. */
    public CheckedBatch stamp(CheckedBatch checked) {
        Batch batch = checked.batch();
        BatchBuilder stamped = new BatchBuilder(batch.recordBytes() + STAMP_BYTES * batch.count());
        Violations violations = new Violations(batch);
        boolean changed = false;
        for (RecordReader record = batch.reader(); record.next(); ) {
            int version = record.isTombstone() ? record.schemaVersion() : versionFor(record.schemaVersion());
            if (!record.isTombstone()) {
                Definition definition = definitionOf(version);
                try {
                    check(
                            version,
                            definition,
                            record.form(),
                            new Region(record.array(), record.payloadStart(), record.payloadLength()));
                } catch (CellbusException e) {
                    violations.add(stamped.count(), e);
                }
            }
            changed |= version != record.schemaVersion();
            stamped.addStamped(record, version);
        }
        violations.throwIfAny();
        if (!changed) {
            return checked;
        }
        Limits.requireBytes(
                "The batch, with its schema versions,",
                (long) Batch.HEADER_BYTES + stamped.recordBytes(),
                Limits.BATCH_BYTES);
        return checked.restamped(stamped.build(batch.codec(), batch.producer()));
    }

    private int versionFor(int named) {
        return named == 0 ? latest.getVersion() : named;
    }

    private Definition definitionOf(int version) {
        return definitions.computeIfAbsent(version, load);
    }

    private void check(int version, Definition definition, Form form, Region payload) {
        try {
            definition.validate(form, payload);
        } catch (CellbusException e) {
            throw e.at("Schema \"" + latest.getName() + "\", version " + version);
        }
    }
}
