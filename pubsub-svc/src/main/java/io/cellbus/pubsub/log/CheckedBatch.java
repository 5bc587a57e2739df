package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import java.util.function.Consumer;

/** A batch that may be stored. Checking it is the one pass over its records, and is done off the log's thread. */
public final class CheckedBatch {
    private static final int WRITABLE_FIELDS =
            Field.KEY.bit() | Field.ID.bit() | Field.SUBJECT.bit() | Field.HEADERS.bit() | Field.SOURCE.bit();

    private final Batch batch;
    private final IdList ids;

    private CheckedBatch(Batch batch, IdList ids) {
        this.batch = batch;
        this.ids = ids;
    }

    /** For a batch that a client built. */
    public static CheckedBatch check(Batch batch, int partition, int partitions) {
        if (batch.count() > Limits.MESSAGES_PER_REQUEST) {
            throw Reason.TOO_LARGE.because("A batch holds " + Limits.MESSAGES_PER_REQUEST + " messages at most.");
        }
        return scan(batch, record -> {
            Limits.requireBytes("The payload", record.payloadLength(), Limits.PAYLOAD_BYTES);
            Payloads.requireValid(record.form(), record.array(), record.payloadStart(), record.payloadLength());
            if (record.fieldBits() != 0) {
                checkFields(record);
                checkPartition(record, partition, partitions);
            }
        });
    }

    /** For a batch that Cellbus built or has checked. */
    public static CheckedBatch trust(Batch batch) {
        return scan(batch, record -> {});
    }

    /** Spares the pass over a trusted batch that is known to have no ids. */
    static CheckedBatch withoutIds(Batch batch) {
        return new CheckedBatch(batch, IdList.EMPTY);
    }

    private static CheckedBatch scan(Batch batch, Consumer<RecordReader> check) {
        IdList.Builder ids = new IdList.Builder();
        RecordReader record = batch.reader();
        int index = 0;
        try {
            for (; record.next(); index++) {
                check.accept(record);
                Field identity = identityOf(record);
                if (record.has(identity)) {
                    ids.add(index, record.array(), record.start(identity), record.length(identity));
                }
            }
        } catch (CellbusException e) {
            throw e.at("Record " + index + " of the batch");
        }
        if (index != batch.count()) {
            throw Reason.CORRUPT_BATCH.because("The batch has " + index + " records, not " + batch.count() + ".");
        }
        return new CheckedBatch(batch, ids.build());
    }

    private static Field identityOf(RecordReader record) {
        return record.has(Field.SOURCE) ? Field.SOURCE : Field.ID;
    }

    private static void checkFields(RecordReader record) {
        if ((record.fieldBits() & ~WRITABLE_FIELDS) != 0) {
            throw Reason.INVALID_ARGUMENT.because("It has a field that publishers cannot set.");
        }
        if (record.has(Field.ID) && record.length(Field.ID) == 0) {
            throw Reason.INVALID_ARGUMENT.because("The id is empty; give one, or leave it out.");
        }
        Limits.requireBytes("The key", record.length(Field.KEY), Limits.KEY_BYTES);
        Limits.requireBytes("The source", record.length(Field.SOURCE), Limits.ID_BYTES);
        Limits.requireBytes("The total of the headers", record.length(Field.HEADERS), Limits.HEADERS_BYTES);
        checkText("The id", record, Field.ID, Limits.ID_BYTES);
        checkText("The subject", record, Field.SUBJECT, Limits.SUBJECT_BYTES);
        record.forEachHeader((name, value) -> {
            checkText("A header's name", name);
            checkText("A header's value", value);
        });
    }

    private static void checkText(String what, RecordReader record, Field field, int limit) {
        if (record.has(field)) {
            Limits.requireBytes(what, record.length(field), limit);
            Payloads.requireUtf8(what, record.array(), record.start(field), record.length(field));
        }
    }

    private static void checkText(String what, Region text) {
        Payloads.requireUtf8(what, text.array(), text.start(), text.length());
    }

    /** Key order and deduplication both rest on every client using the same hash. */
    private static void checkPartition(RecordReader record, int partition, int partitions) {
        Field hashed = record.has(Field.KEY) ? Field.KEY : identityOf(record);
        if (partitions > 1 && record.has(hashed)) {
            int expected =
                    Partitioner.partitionOf(record.array(), record.start(hashed), record.length(hashed), partitions);
            if (expected != partition) {
                throw Reason.INVALID_ARGUMENT.because("Its key or id belongs in partition " + expected + ".");
            }
        }
    }

    Batch batch() {
        return batch;
    }

    IdList ids() {
        return ids;
    }
}
