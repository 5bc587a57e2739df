package io.cellbus.pubsub.log;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.PartitionCheckpoint;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import io.cellbus.pubsub.catalog.TopicSpecs;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one partition, what an append stores and at which offsets. It runs ahead of the database: if a
 * decision fails to commit, the sequencer is thrown away and rebuilt. It does no I/O.
 */
final class Sequencer {
    /** The batches to store, back to back from {@code firstOffset}; none for a pure repeat. */
    record Decision(List<CheckedBatch> batches, long firstOffset, long timeMillis, AppendResult result) {}

    private record Request(Append append, EarlierIds earlier, long nowMillis) {}

    private final Producers producers = new Producers();
    private final IdWindow ids;
    private long endOffset;
    private long lastMillis;
    private int sealedFor;
    private boolean closed;

    Sequencer(IdWindow ids, long endOffset, long lastMillis) {
        this.ids = ids;
        this.endOffset = endOffset;
        this.lastMillis = lastMillis;
    }

    /** Throws, and assigns nothing, for an append that must not be stored. */
    Decision sequence(Append append, EarlierIds earlier, long nowMillis) {
        expire(nowMillis);
        Producer producer = append.batches().getFirst().batch().producer();
        long oldestPending = append.oldestPending();
        Request request = new Request(append, earlier, nowMillis);
        return switch (producers.standingOf(producer, oldestPending)) {
            case Producers.Next next -> {
                Decision decision = assign(request);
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
                                : new Placement(request, retry.firstOffset(), false).result());
            case Producers.Done done -> repeat(AppendResult.getDefaultInstance());
            case Producers.Passed passed -> {
                // A batch made only of known ids leaves no row, so after a restart it looks like this.
                Placement placement = new Placement(request, endOffset, false);
                if (placement.next != endOffset) {
                    throw Reason.OUT_OF_SEQUENCE
                            .because("The producer has already moved past batch " + producer.sequence() + ".")
                            .withStored(Stored.UNKNOWN);
                }
                yield repeat(placement.result());
            }
        };
    }

    /** Throws if the worker has been fenced, and else fences its lower epochs. */
    boolean hasStored(Producer worker) {
        return producers.hasStored(worker);
    }

    private Decision assign(Request request) {
        if (closed) {
            throw Reason.NOT_FOUND.because("The exchange is being deleted.");
        }
        if (request.append().partitionCount() < sealedFor) {
            throw TopicSpecs.partitionsChanged(sealedFor, request.append().partitionCount());
        }
        List<CheckedBatch> batches = request.append().batches();
        long millis = Math.max(lastMillis, request.nowMillis());
        int idCount = countIds(batches);
        if (idCount > 0) {
            ids.requireRoomFor(idCount);
        }
        lastMillis = millis;
        Placement placement = new Placement(request, endOffset, true);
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

        Placement(Request request, long first, boolean remember) {
            List<CheckedBatch> batches = request.append().batches();
            this.first = first;
            this.next = first;
            if (countIds(batches) == 0) {
                batches.forEach(batch -> next += batch.batch().count());
            } else {
                batches.forEach(batch -> walk(request, batch, remember));
            }
        }

        private void walk(Request request, CheckedBatch batch, boolean remember) {
            IdList batchIds = batch.ids();
            boolean grown = request.earlier().matter(ids.windowMillis(), request.nowMillis());
            List<EarlierIds.@Nullable Place> earlier = grown
                    ? request.earlier().find(request.append(), batch, ids.windowMillis(), request.nowMillis())
                    : List.of();
            int entry = 0;
            for (int index = 0; index < batch.batch().count(); index++) {
                long known = IdTable.ABSENT;
                EarlierIds.Place elsewhere = null;
                if (entry < batchIds.size() && batchIds.recordIndex(entry) == index) {
                    known = ids.find(batchIds, entry);
                    elsewhere = grown && known == IdTable.ABSENT ? earlier.get(entry) : null;
                    if (elsewhere != null) {
                        known = elsewhere.offset();
                    } else if (known == IdTable.ABSENT && remember) {
                        ids.add(batchIds, entry, next, lastMillis);
                    }
                    entry++;
                }
                boolean duplicate = elsewhere != null || (known != IdTable.ABSENT && known != next);
                duplicates.set(result.getOffsetsCount(), duplicate);
                result.addOffsets(duplicate ? known : next++).addDuplicates(duplicate);
                if (grown) {
                    result.addPartitions(elsewhere == null ? request.append().partition() : elsewhere.partition());
                }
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

    /** From now on, an append that was hashed over fewer partitions is answered only if it is a retry. */
    void seal(int partitions) {
        sealedFor = Math.max(sealedFor, partitions);
    }

    /** While closed, an append is answered only if it is a retry. */
    void setClosed(boolean closed) {
        this.closed = closed;
    }

    int sealedFor() {
        return sealedFor;
    }

    long endOffset() {
        return endOffset;
    }

    long lastMillis() {
        return lastMillis;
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
