package io.cellbus.pubsub.log;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import io.cellbus.api.CellbusException;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A partition that this replica owns. Readers see only what has committed. For the session's context only. */
final class PartitionLog implements Leases.Owned {
    private static final long TAIL_INTEREST_MILLIS = 120_000;

    private final LeaseKey key;
    private final String workspace;
    private final long epoch;
    private final Sequencer sequencer;
    private final Appender appender;
    private final StoredLog stored;
    private final Multimap<Long, Promise<Void>> readersByOffset = LinkedHashMultimap.create();
    private final PerGrowth<Void> seal;
    private Future<Void> lastWrite = Future.succeededFuture();
    private Future<Long> lastClosing = Future.succeededFuture();
    private long endOffset;
    private long tailWantedUntilMillis;
    private @Nullable CellbusException closedBy;

    PartitionLog(PartitionRecovery.Recovered recovered, String workspace, Appender appender, StoredLog stored) {
        this.key = recovered.key();
        this.workspace = workspace;
        this.epoch = recovered.epoch();
        this.sequencer = recovered.sequencer();
        this.endOffset = recovered.endOffset();
        this.seal = new PerGrowth<>(sequencer.sealedFor(), Future.succeededFuture());
        this.appender = appender;
        this.stored = stored;
    }

    Future<AppendResult> append(Append append, EarlierIds earlier, long dedupMillis, long nowMillis) {
        // The refusal says that the append will never be stored, which is true only once the next owner would know.
        return append.partitionCount() < sealedFor()
                ? sealed().compose(durable -> sequence(append, earlier, dedupMillis, nowMillis))
                : sequence(append, earlier, dedupMillis, nowMillis);
    }

    private Future<AppendResult> sequence(Append append, EarlierIds earlier, long dedupMillis, long nowMillis) {
        if (closedBy != null) {
            return Future.failedFuture(closedBy);
        }
        sequencer.ids().resize(dedupMillis);
        Sequencer.Decision decision = sequencer.sequence(append, earlier, nowMillis);
        if (decision.batches().isEmpty()) {
            return onceCommitted(decision.result());
        }
        Write write = new Write(this, decision);
        lastWrite = write.stored.future();
        appender.add(write);
        return lastWrite.map(decision.result());
    }

    /** Answers a repeat, of what may itself be waiting for its commit. */
    private <T> Future<T> onceCommitted(T answer) {
        return lastWrite
                .compose(committed -> appender.requireTopicOf(this))
                .map(answer)
                .recover(
                        failure -> Future.failedFuture(Failures.explain(failure).withStored(Stored.UNKNOWN)));
    }

    /** A no is confirmed by the database, as a replica that has lost the partition may not know yet. */
    Future<Boolean> hasStored(Producer worker, LogTables tables) {
        if (closedBy != null) {
            return Future.failedFuture(closedBy);
        }
        return sequencer.hasStored(worker)
                ? onceCommitted(true)
                : tables.requireLease(key).map(false);
    }

    /** Refuses new appends, or takes them again, and gives the end once the next owner would do the same. */
    Future<Long> setClosed(boolean closed, LogTables tables) {
        lastClosing = lastClosing.transform(before -> {
            if (closed) {
                sequencer.setClosed(true);
            }
            return lastWrite.compose(committed -> tables.setClosed(key, closed)).map(saved -> {
                sequencer.setClosed(closed);
                return endOffset;
            });
        });
        return lastClosing;
    }

    /** Ends the appends under the topic's earlier numbers of partitions, and records where once they have committed. */
    Future<Void> seal(Topic topic, CutTable cuts) {
        sequencer.seal(topic.getPartitions());
        long offset = sequencer.endOffset();
        long millis = sequencer.lastMillis();
        Future<Void> lastBefore = lastWrite;
        return seal.ensure(
                topic.getPartitions(),
                () -> lastBefore
                        .compose(committed -> cuts.seal(key, topic, offset, millis))
                        // Those who wait must now watch the new partitions too.
                        .andThen(recorded -> readers(readersByOffset.asMap()).forEach(Promise::tryComplete)));
    }

    /** Succeeds once the cut for {@link #sealedFor} is durable. */
    Future<Void> sealed() {
        return seal.ensureLatest();
    }

    /** The topic's number of partitions when it last grew past this one, or 0. */
    int sealedFor() {
        return sequencer.sealedFor();
    }

    IdWindow ids() {
        return sequencer.ids();
    }

    /** Called in offset order. */
    void committed(Write write) {
        Sequencer.Decision decision = write.decision;
        for (CheckedBatch checked : decision.batches()) {
            // Caching what nobody reads would only give the garbage collector more to copy.
            if (decision.timeMillis() < tailWantedUntilMillis) {
                stored.cacheTail(key, new LogBatch(endOffset, epoch, decision.timeMillis(), checked.batch()));
            }
            endOffset += checked.batch().count();
        }
        write.stored.tryComplete();
    }

    void wakeReaders() {
        if (!readersByOffset.isEmpty()) {
            readers(Maps.filterKeys(readersByOffset.asMap(), offset -> offset < endOffset))
                    .forEach(Promise::tryComplete);
        }
    }

    /** Completes the promise when the log holds the offset, unless it has been completed by then. */
    void await(long offset, Promise<Void> reader) {
        readersByOffset.put(offset, reader);
        reader.future().onComplete(done -> readersByOffset.remove(offset, reader));
    }

    /** The committed end, for a reader who may soon want what follows it. */
    long endForReader(long nowMillis) {
        tailWantedUntilMillis = nowMillis + TAIL_INTEREST_MILLIS;
        return endOffset;
    }

    void expire(long nowMillis) {
        sequencer.expire(nowMillis);
    }

    @Override
    public void close(CellbusException cause) {
        closedBy = cause;
        appender.abandon(this, cause);
        sequencer.ids().clear();
        readers(readersByOffset.asMap()).forEach(reader -> reader.tryFail(cause));
    }

    private static List<Promise<Void>> readers(Map<Long, Collection<Promise<Void>>> byOffset) {
        return byOffset.values().stream().flatMap(Collection::stream).toList();
    }

    LeaseKey key() {
        return key;
    }

    String workspace() {
        return workspace;
    }

    long epoch() {
        return epoch;
    }

    long endOffset() {
        return endOffset;
    }
}
