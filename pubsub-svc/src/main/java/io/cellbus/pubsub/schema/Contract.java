package io.cellbus.pubsub.schema;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.log.Violations;
import io.cellbus.pubsub.schema.format.Definition;
import io.cellbus.pubsub.schema.format.Effort;
import io.cellbus.pubsub.schema.format.RequestEffort;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Holds messages to a schema: each to the version that it names, or else to the latest, which it is then stamped with.
 * A tombstone has no payload to check. For one request and one thread, which it may block.
 */
public final class Contract {
    /** The field, its length, and the longer mask. */
    private static final int STAMP_BYTES = 6;

    private final Schema latest;
    private final Function<Integer, Optional<Definition>> load;
    private final Map<Integer, Optional<Definition>> definitions = new HashMap<>();
    private final RequestEffort requestEffort = new RequestEffort();

    Contract(Schema latest, Function<Integer, Optional<Definition>> load) {
        this.latest = latest;
        this.load = load;
    }

    /** The caller has checked that the payload has its form. */
    public Message stamp(Message message) {
        if (message.tombstone()) {
            return message;
        }
        int version = versionFor(message.schemaVersion());
        Optional<CellbusException> fault = faultOf(version, message.form(), Region.of(message.payload()), false);
        if (fault.isPresent()) {
            throw fault.get();
        }
        return message.withSchemaVersion(version);
    }

    /** Gives back the same batch if all its records name their versions. */
    public CheckedBatch stamp(CheckedBatch checked) {
        Batch batch = checked.batch();
        BatchBuilder stamped = new BatchBuilder(batch.recordBytes() + STAMP_BYTES * batch.count());
        Violations violations = new Violations(batch);
        boolean worker = batch.producer().isWorker();
        boolean changed = false;
        for (RecordReader record = batch.reader(); record.next(); ) {
            int version = record.isTombstone() ? record.schemaVersion() : versionFor(record.schemaVersion());
            if (!record.isTombstone()) {
                Region payload = new Region(record.array(), record.payloadStart(), record.payloadLength());
                faultOf(version, record.form(), payload, worker)
                        .ifPresent(fault -> violations.add(stamped.count(), fault));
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

    /** Returns what is wrong with this one message, and throws what fails the whole request, unless it is a worker's. */
    private Optional<CellbusException> faultOf(int version, Form form, Region payload, boolean worker) {
        if (!worker) {
            requestEffort.requireLeft();
        }
        Optional<Definition> definition =
                version > Evolution.MAX_VERSIONS ? Optional.empty() : definitions.computeIfAbsent(version, load);
        if (definition.isEmpty()) {
            return Optional.of(Reason.SCHEMA_VIOLATION.because(
                    "The schema \"" + latest.getName() + "\" has no version " + version + "."));
        }
        Effort effort = worker ? requestEffort.forWorker(payload.length()) : new Effort(payload.length());
        try {
            definition.get().validate(form, payload, effort);
            return Optional.empty();
        } catch (CellbusException e) {
            return Optional.of(e.at("Schema \"" + latest.getName() + "\", version " + version));
        } finally {
            requestEffort.add(effort, payload.length());
        }
    }
}
