package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.PartitionCheckpoint;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.vertx.core.Future;
import java.util.List;

/** Starts a new epoch in a partition just leased, and rebuilds its sequencer from the checkpoint and later rows. */
final class PartitionRecovery {
    private static final int PAGE_BYTES = 2 * Limits.MIB;

    record Recovered(
            Journal.History checkpoints,
            long epoch,
            Sequencer sequencer,
            long endOffset,
            long batchesSinceCheckpoint) {}

    private final LogTables tables;
    private final Journal.History history;
    private final PartitionCheckpoint checkpoint;
    private final Sequencer sequencer;
    private final long endOffset;
    private final long nowMillis;
    private long batchesSinceCheckpoint;

    private PartitionRecovery(
            LogTables tables, Journal.History history, LogTables.EpochStart start, IdWindow ids, long nowMillis) {
        this.tables = tables;
        this.history = history;
        this.checkpoint = history.entries().isEmpty()
                ? PartitionCheckpoint.getDefaultInstance()
                : Frames.decode(
                        PartitionCheckpoint.getDefaultInstance(),
                        history.entries().getLast());
        this.sequencer = new Sequencer(ids, start.firstOffset(), start.lastMillis());
        this.endOffset = start.firstOffset();
        this.nowMillis = nowMillis;
    }

    static Future<Recovered> recover(LogTables tables, Journal journal, LeaseKey key, IdWindow ids, long nowMillis) {
        long epoch = RandomIds.next();
        return tables.startEpoch(key, epoch)
                .compose(start -> journal.read(key)
                        .compose(history -> new PartitionRecovery(tables, history, start, ids, nowMillis).run(epoch)))
                .onFailure(failure -> ids.clear());
    }

    private Future<Recovered> run(long epoch) {
        sequencer.restore(checkpoint);
        return firstNeededOffset()
                .compose(this::replayFrom)
                .map(done -> new Recovered(history, epoch, sequencer, endOffset, batchesSinceCheckpoint));
    }

    private Future<Long> firstNeededOffset() {
        if (checkpoint.getIdsFromOffset() == checkpoint.getEndOffset()) {
            return Future.succeededFuture(checkpoint.getEndOffset());
        }
        return tables.offsetsAt(
                        List.of(history.key()), nowMillis - sequencer.ids().windowMillis())
                .map(windowStart ->
                        Math.clamp(windowStart.getFirst(), checkpoint.getIdsFromOffset(), checkpoint.getEndOffset()));
    }

    private Future<Void> replayFrom(long offset) {
        if (offset >= endOffset) {
            return Future.succeededFuture();
        }
        return tables.readIndex(history.key(), offset, PAGE_BYTES).compose(rows -> {
            for (BatchRow row : rows) {
                sequencer.replay(row, checkpoint, nowMillis);
                batchesSinceCheckpoint += row.firstOffset() >= checkpoint.getEndOffset() ? 1 : 0;
            }
            return replayFrom(rows.isEmpty() ? endOffset : rows.getLast().endOffset());
        });
    }
}
