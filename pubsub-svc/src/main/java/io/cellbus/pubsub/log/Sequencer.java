package io.cellbus.pubsub.log;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.PartitionCheckpoint;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Decides, for one partition, what an append stores and at which offsets. It runs ahead of the database: if a
 * decision fails to commit, the sequencer is thrown away and rebuilt. It does no I/O.
 */
final class Sequencer {
    /** The batches to store, back to back from {@code firstOffset}; none for a pure repeat. */
    record Decision(List<CheckedBatch> batches, long firstOffset, long timeMillis, AppendResult result) {}

    private final Producers producers = new Producers();
    private final IdWindow ids;
    private long endOffset;
    private long lastMillis;

    Sequencer(IdWindow ids, long endOffset, long lastMillis) {
        this.ids = ids;
        this.endOffset = endOffset;
        this.lastMillis = lastMillis;
    }

    /** Throws, and changes nothing, for an append that must not be stored. */
    Decision sequence(List<CheckedBatch> batches, long oldestPending, long nowMillis) {
        expire(nowMillis);
        Producer producer = batches.getFirst().batch().producer();
        return switch (producers.standingOf(producer, oldestPending)) {
            case Producers.Next next -> {
                Decision decision = assign(batches, Math.max(lastMillis, nowMillis));
                producers.record(
                        producer,
                        oldestPending,
                        decision.firstOffset(),
                        decision.timeMillis(),
                        decision.result().getOffsetsCount() == 0 ? null : decision.result());
                yield decision;
            }
            case Producers.Retry retry ->
                repeat(
                        retry.answer() != null
                                ? retry.answer()
                                : new Placement(batches, retry.firstOffset(), false).result());
            case Producers.Passed passed -> {
                // A batch made only of known ids leaves no row, so after a restart it looks like this.
                Placement placement = new Placement(batches, endOffset, false);
                if (placement.next != endOffset) {
                    throw Reason.OUT_OF_SEQUENCE
                            .because("The producer has already moved past batch " + producer.sequence() + ".")
                            .withStored(Stored.UNKNOWN);
                }
                yield repeat(placement.result());
            }
        };
    }

    private Decision assign(List<CheckedBatch> batches, long millis) {
        int idCount = countIds(batches);
        if (idCount > 0) {
            ids.requireRoomFor(idCount);
        }
        lastMillis = millis;
        Placement placement = new Placement(batches, endOffset, true);
        endOffset = placement.next;
        return new Decision(
                withoutDuplicates(batches, placement.duplicates), placement.first, millis, placement.result());
    }

    private Decision repeat(AppendResult result) {
        return new Decision(List.of(), endOffset, lastMillis, result);
    }

    private int countIds(List<CheckedBatch> batches) {
        int count = 0;
        for (CheckedBatch batch : batches) {
            count += batch.ids().size();
        }
        return ids.windowMillis() == 0 ? 0 : count;
    }

    /**
     * Where each message of an append lies. The same walk serves a new append and its retry: a message is this
     * append's own if its id is unknown, or is known at the very offset that is next.
     */
    private final class Placement {
        final long first;
        final BitSet duplicates = new BitSet(0);
        final AppendResult.Builder result = AppendResult.newBuilder();
        long next;

        Placement(List<CheckedBatch> batches, long first, boolean remember) {
            this.first = first;
            this.next = first;
            if (countIds(batches) == 0) {
                batches.forEach(batch -> next += batch.batch().count());
            } else {
                batches.forEach(batch -> walk(batch, remember));
            }
        }

        private void walk(CheckedBatch batch, boolean remember) {
            IdList batchIds = batch.ids();
            int entry = 0;
            for (int index = 0; index < batch.batch().count(); index++) {
                long known = IdTable.ABSENT;
                if (entry < batchIds.size() && batchIds.recordIndex(entry) == index) {
                    known = ids.find(batchIds, entry);
                    if (known == IdTable.ABSENT && remember) {
                        ids.add(batchIds, entry, next, lastMillis);
                    }
                    entry++;
                }
                boolean duplicate = known != IdTable.ABSENT && known != next;
                duplicates.set(result.getOffsetsCount(), duplicate);
                result.addOffsets(duplicate ? known : next++).addDuplicates(duplicate);
            }
        }

        AppendResult result() {
            return (duplicates.isEmpty() ? AppendResult.newBuilder() : result)
                    .setFirstOffset(first)
                    .build();
        }
    }

    private static List<CheckedBatch> withoutDuplicates(List<CheckedBatch> batches, BitSet duplicates) {
        if (duplicates.isEmpty()) {
            return batches;
        }
        List<CheckedBatch> kept = new ArrayList<>();
        int index = 0;
        for (CheckedBatch checked : batches) {
            Batch batch = checked.batch();
            BatchBuilder rest = new BatchBuilder(batch.recordBytes());
            for (RecordReader record = batch.reader(); record.next(); index++) {
                if (!duplicates.get(index)) {
                    rest.add(record, 0);
                }
            }
            if (rest.count() > 0) {
                kept.add(CheckedBatch.trust(rest.build(batch.codec(), batch.producer())));
            }
        }
        return kept;
    }

    void expire(long nowMillis) {
        producers.expire(nowMillis);
        ids.expire(nowMillis);
    }

    IdWindow ids() {
        return ids;
    }

    void restore(PartitionCheckpoint checkpoint) {
        checkpoint.getProducersList().forEach(producers::restore);
    }

    /** Takes in a stored batch, in offset order, after {@link #restore}. */
    void replay(Producer producer, IdList batchIds, long firstOffset, long timeMillis, long nowMillis) {
        producers.record(producer, 0, firstOffset, timeMillis, null);
        if (timeMillis + ids.windowMillis() > nowMillis) {
            for (int entry = 0; entry < batchIds.size(); entry++) {
                ids.add(batchIds, entry, firstOffset + batchIds.recordIndex(entry), timeMillis);
            }
        }
    }
}
