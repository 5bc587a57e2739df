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
        return message.tombstone()
                ? message
                : message.withSchemaVersion(check(message.schemaVersion(), message.form(), Region.of(message.payload())));
    }

    /** Gives back the same batch if all its records name their versions. */
    public CheckedBatch stamp(CheckedBatch checked) {
        Batch batch = checked.batch();
        BatchBuilder stamped = new BatchBuilder(batch.recordBytes() + STAMP_BYTES * batch.count());
        boolean changed = false;
        for (RecordReader record = batch.reader(); record.next(); ) {
            int version = record.isTombstone() ? record.schemaVersion() : check(record, stamped.count());
            changed |= version != record.schemaVersion();
            stamped.addStamped(record, version);
        }
        if (!changed) {
            return checked;
        }
        Limits.requireBytes("The batch, with its schema versions,", Batch.HEADER_BYTES + stamped.recordBytes(), Limits.BATCH_BYTES);
        return CheckedBatch.trust(stamped.build(batch.codec(), batch.producer()));
    }

    private int check(RecordReader record, int index) {
        try {
            return check(record.schemaVersion(), record.form(), new Region(record.array(), record.payloadStart(), record.payloadLength()));
        } catch (CellbusException e) {
            throw e.at("Record " + index + " of the batch");
        }
    }

    /** Returns the version that the payload follows. */
    private int check(int named, Form form, Region payload) {
        int version = named == 0 ? latest.getVersion() : named;
        Definition definition = definitions.computeIfAbsent(version, load);
        try {
            definition.validate(form, payload);
        } catch (CellbusException e) {
            throw e.at("Schema \"" + latest.getName() + "\", version " + version);
        }
        return version;
    }
}
