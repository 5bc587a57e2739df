package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what has committed, in whichever tier it lies. Any replica can. For the session's context only. */
public final class StoredLog {
    private static final long MAX_CACHE_BYTES = 256 * Limits.MIB;
    private static final long READ_AHEAD_LIFE_MILLIS = 10_000;
    private static final long WATCH_MILLIS = 500;
    private static final long UNUSED_CACHE_LIFE_MILLIS = 60_000;

    private record Removal(LeaseKey partition, long below, OffsetDateTime time) {}

    private final Session session;
    private final long pinMillis;
    private final BatchLoader loader;
    private final ReadAhead readAhead;
    private final Timeline timeline;
    private final BatchCache cache =
            new BatchCache(Math.min(MAX_CACHE_BYTES, Runtime.getRuntime().maxMemory() / 16));
    private Set<Removal> knownRemovals = Set.of();
    private Future<Void> watching = Future.succeededFuture();
    private long removalsSeen;

    /** Retention rests for {@code pinTime} after a cursor is placed. */
    public StoredLog(Session session, ObjectStore store, Duration pinTime) {
        this.session = session;
        this.pinMillis = pinTime.toMillis();
        this.loader = new BatchLoader(session, store);
        this.readAhead = new ReadAhead(loader);
        this.timeline = new Timeline(session, loader);
        session.every(READ_AHEAD_LIFE_MILLIS, readAhead::clear);
        session.every(UNUSED_CACHE_LIFE_MILLIS, cache::clearIfUnused);
        session.every(WATCH_MILLIS, () -> {
            if (watching.isComplete() && !(cache.isEmpty() && readAhead.isEmpty() && !loader.isLoading())) {
                watching = forgetRemoved();
            }
        });
    }

    /** Drops from memory what retention, compaction or an erasure has removed. It also happens by itself. */
    public Future<Void> forgetRemoved() {
        // A replica that is silent for longer than its lease drops all its memory anyway.
        Tuple lately = Tuple.of(2 * session.leaseTime().toMillis());
        return session.query("""
                        SELECT topic, part, changed_below, changed FROM pubsub.partition
                        WHERE changed > now() - $1::bigint * interval '1 millisecond'
                        """, lately).map(rows -> {
            Set<Removal> removals = new HashSet<>();
            for (Row row : rows) {
                Removal removal = new Removal(
                        new LeaseKey(row.getLong(0), row.getInteger(1)), row.getLong(2), row.getOffsetDateTime(3));
                removals.add(removal);
                if (!knownRemovals.contains(removal)) {
                    removalsSeen++;
                    cache.evictBelow(removal.partition(), removal.below());
                    readAhead.forget(removal.partition());
                }
            }
            knownRemovals = removals;
            return null;
        });
    }

    /** Whether a load would have to queue. A reader with messages in hand answers instead, or all would pile up. */
    public boolean isBusy() {
        return loader.isBusy();
    }

    public @Nullable LogBatch cached(LeaseKey partition, long offset) {
        return cache.find(partition, offset);
    }

    void cacheTail(LeaseKey partition, LogBatch batch) {
        cache.put(partition, batch);
    }

    /** Batches from the one that holds the offset, for a reader that takes them whole and moves on. */
    public Future<List<LogBatch>> read(LeaseKey partition, long offset, int maxBytes, long readingUpTo) {
        List<LogBatch> run = cache.run(partition, offset, maxBytes);
        return run.isEmpty() ? readAhead.read(partition, offset, maxBytes, readingUpTo) : Future.succeededFuture(run);
    }

    /**
     * The batch that holds an offset below the end. Those after it are cached too, up to {@code aheadBytes}, and
     * as many again start loading if the reader will go on to {@code readingUpTo}.
     */
    public Future<LogBatch> readAt(LeaseKey partition, long offset, int aheadBytes, long readingUpTo) {
        LogBatch known = cache.find(partition, offset);
        if (known != null) {
            return Future.succeededFuture(known);
        }
        long removalsBefore = removalsSeen;
        return readAhead.read(partition, offset, aheadBytes, readingUpTo).map(batches -> {
            if (batches.isEmpty()) {
                throw Leases.deleted();
            }
            if (removalsSeen != removalsBefore) {
                return batches.getFirst();
            }
            LogBatch first = cache.put(partition, batches.getFirst());
            long weight = first.weight();
            // Batches that swell when decoded must not push out the one that is wanted.
            for (int i = 1; i < batches.size() && weight < cache.capacityBytes() / 4; i++) {
                weight += cache.put(partition, batches.get(i)).weight();
            }
            return first;
        });
    }

    /** In each partition, the first offset published at or after the time, or else the end. */
    public Future<List<Long>> offsetsAt(List<LeaseKey> partitions, long millis) {
        return timeline.offsetsAt(partitions, millis);
    }

    /** When the first message from each offset on was published; {@code Long.MAX_VALUE} if there is none. */
    public Future<List<Long>> timesAt(List<LeaseKey> partitions, List<Long> offsets) {
        return timeline.timesAt(partitions, offsets);
    }

    public Future<List<Long>> startOffsets(List<LeaseKey> partitions) {
        return session.query("""
                        SELECT coalesce((SELECT start_offset FROM pubsub.partition WHERE topic = t AND part = p), 0)
                        FROM unnest($1::bigint[], $2::integer[]) AS _(t, p)
                        """, LogTables.columnsOf(partitions).parameters())
                .map(rows -> LogTables.each(rows, row -> row.getLong(0)));
    }

    /** The start offsets, which retention then leaves alone for long enough to save a cursor that holds them. */
    public Future<List<Long>> pinStarts(Resource<Topic> topic) {
        return session.query("""
                        UPDATE pubsub.retention SET pinned_until = now() + $2::bigint * interval '1 millisecond'
                        WHERE topic = $1
                        """, Tuple.of(topic.id(), pinMillis)).compose(pinned -> startOffsets(Logs.keys(topic)));
    }
}
