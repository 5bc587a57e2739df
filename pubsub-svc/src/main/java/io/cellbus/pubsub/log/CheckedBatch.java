package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.FieldRules;
import io.cellbus.api.batch.RecordReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** A batch that may be stored. Checking it is the one pass over its records, and is done off the log's thread. */
public final class CheckedBatch {
    /** Neighbouring records with one delivery time, which may have passed. */
    record Scheduled(int start, int end, long dueMillis) {}

    private final Batch batch;
    private final IdList ids;
    private final List<Scheduled> scheduled;

    private CheckedBatch(Batch batch, IdList ids, List<Scheduled> scheduled) {
        this.batch = batch;
        this.ids = ids;
        this.scheduled = scheduled;
    }

    /** For a batch that a client built. */
    public static CheckedBatch check(Batch batch, int partition, int partitions, boolean compacted) {
        requireFewMessages(batch);
        return scan(batch, (record, index) -> {
            checkFields(batch, record, partition, partitions, Limits.HEADERS_BYTES);
            Payloads.requireValid(record.form(), record.array(), record.payloadStart(), record.payloadLength());
            if (compacted) {
                requireCompactable(record.has(Field.KEY), record.has(Field.DELIVERY_TIME));
            }
        });
    }

    /** For a batch that a worker built, whose payloads have their forms. A refusal names every record at fault. */
    public static CheckedBatch checkAll(Batch batch, int partition, int partitions, boolean compacted) {
        requireFewMessages(batch);
        Violations violations = new Violations(batch);
        CheckedBatch checked = scan(batch, (record, index) -> {
            String fault = compacted ? compactionFault(record.has(Field.KEY), record.has(Field.DELIVERY_TIME)) : null;
            if (fault != null) {
                violations.add(index, Reason.INVALID_ARGUMENT, fault);
                return;
            }
            try {
                checkFields(batch, record, partition, partitions, Limits.DEAD_LETTER_HEADERS_BYTES);
            } catch (CellbusException e) {
                violations.add(index, e);
            }
        });
        violations.throwIfAny();
        return checked;
    }

    private static void requireFewMessages(Batch batch) {
        if (batch.count() > Limits.MESSAGES_PER_REQUEST) {
            throw Reason.TOO_LARGE.because("A batch holds " + Limits.MESSAGES_PER_REQUEST + " messages at most.");
        }
    }

    private static void checkFields(Batch batch, RecordReader record, int partition, int partitions, int headersLimit) {
        Limits.requireBytes("The payload", record.payloadLength(), Limits.PAYLOAD_BYTES);
        if (record.fieldBits() != 0) {
            FieldRules.check(record, headersLimit);
            checkPartition(record, partition, partitions);
            if (record.isTimed() && !batch.isTimed()) {
                throw Reason.CORRUPT_BATCH.because("It has a time, but the batch's header lacks the flag for that.");
            }
        }
    }

    /** How many rows of the schedule the batches take. */
    public static int scheduledRuns(List<CheckedBatch> batches) {
        int runs = 0;
        for (CheckedBatch checked : batches) {
            runs += checked.scheduled.size();
        }
        return runs;
    }

    /** A partition's share of a publish commits as one, and every other publisher waits for its rows. */
    public static void requireFewDeliveryTimes(List<CheckedBatch> batches) {
        int runs = scheduledRuns(batches);
        if (runs > Limits.DELIVERY_TIMES) {
            throw Reason.TOO_LARGE.because("The messages have " + runs + " delivery times; the limit is "
                    + Limits.DELIVERY_TIMES + ". Split them up, or put those with the same time next to each other.");
        }
    }

    static void requireCompactable(boolean keyed, boolean scheduled) {
        String fault = compactionFault(keyed, scheduled);
        if (fault != null) {
            throw Reason.INVALID_ARGUMENT.because(fault);
        }
    }

    private static @Nullable String compactionFault(boolean keyed, boolean scheduled) {
        if (!keyed) {
            return "The topic is compacted, so every message needs a key.";
        }
        return scheduled ? "The topic is compacted, so a message cannot have a deliverTime or a delay." : null;
    }

    /** For a batch that Cellbus built or has checked. */
    public static CheckedBatch trust(Batch batch) {
        return scan(batch, (record, index) -> {});
    }

    /** Spares the pass over a trusted batch that is known to have no ids and no delivery times. */
    static CheckedBatch plain(Batch batch) {
        return new CheckedBatch(batch, IdList.EMPTY, List.of());
    }

    /** For the same records in the same order, changed in nothing but their schema versions. */
    public CheckedBatch restamped(Batch stamped) {
        return new CheckedBatch(stamped, ids, scheduled);
    }

    CheckedBatch unscheduled() {
        return new CheckedBatch(batch, ids, List.of());
    }

    private static CheckedBatch scan(Batch batch, ObjIntConsumer<RecordReader> check) {
        IdList.Builder ids = new IdList.Builder();
        List<Scheduled> scheduled = new ArrayList<>(0);
        RecordReader record = batch.reader();
        int index = 0;
        try {
            for (; record.next(); index++) {
                check.accept(record, index);
                Field identity = record.identity();
                if (record.has(identity)) {
                    ids.add(index, record.array(), record.start(identity), record.length(identity));
                }
                if (record.has(Field.DELIVERY_TIME)) {
                    schedule(index, record.deliverMillis(), scheduled);
                }
            }
        } catch (CellbusException e) {
            throw e.at("Record " + index + " of the batch");
        }
        if (index != batch.count()) {
            throw Reason.CORRUPT_BATCH.because("The batch has " + index + " records, not " + batch.count() + ".");
        }
        return new CheckedBatch(batch, ids.build(), scheduled);
    }

    private static void schedule(int index, long dueMillis, List<Scheduled> runs) {
        boolean adjoins = !runs.isEmpty()
                && runs.getLast().end() == index
                && runs.getLast().dueMillis() == dueMillis;
        runs.add(new Scheduled(adjoins ? runs.removeLast().start() : index, index + 1, dueMillis));
    }

    /** Key order and deduplication both rest on every client using the same hash. */
    private static void checkPartition(RecordReader record, int partition, int partitions) {
        int expected = partitions > 1 ? record.partitionAmong(partitions) : partition;
        if (expected != partition && expected != Partitioner.ANY) {
            throw Reason.INVALID_ARGUMENT.because("Its key or id belongs in partition " + expected + ".");
        }
    }

    public Batch batch() {
        return batch;
    }

    IdList ids() {
        return ids;
    }

    /** In record order. */
    List<Scheduled> scheduled() {
        return scheduled;
    }
}
