package io.cellbus.pubsub.tiering;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Partitioner;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Topic;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.LogReads;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.KeyHash;
import io.cellbus.pubsub.segment.ObjectReader;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Gatherers;

/**
 * Finds a key's latest message in a compacted topic: in the hot tier through {@link HotKeys}, then in the segments'
 * key tables, newest first. Each lookup runs on a virtual thread.
 */
public final class KeyLookup {
    private static final int LOOKUPS_AT_ONCE = 8;
    private static final int PAGE_READS_AT_ONCE = 8;
    private static final int STRETCH_BYTES = 128 * Limits.KIB;
    private static final int CACHE_BYTES = 16 * Limits.MIB;
    private static final int BYTES_PER_INDEX_ENTRY = 128;

    private record Found(LogBatch batch, long offset, boolean live) {}

    /** Compaction or an erasure has overtaken what a lookup took for the hot tier. */
    private static final class Overtaken extends Exception {}

    private final Session session;
    private final BlockingSql sql;
    private final Logs logs;
    private final ObjectStore store;
    private final InstantSource clock;
    private final Semaphore turns = new Semaphore(LOOKUPS_AT_ONCE);
    private final Cache<LeaseKey, HotKeys> hotKeys = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHE_BYTES)
            .weigher((LeaseKey partition, HotKeys keys) -> BYTES_PER_INDEX_ENTRY + keys.bytes())
            .build();
    private final Cache<Long, Segment> indexes = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHE_BYTES)
            .weigher((Long id, Segment segment) ->
                    BYTES_PER_INDEX_ENTRY * (1 + segment.extents().size()) + segment.messages() / 16)
            .build();

    KeyLookup(Session session, Logs logs, ObjectStore store, InstantSource clock) {
        this.session = session;
        this.sql = new BlockingSql(session, 2);
        this.logs = logs;
        this.store = store;
        this.clock = clock;
    }

    /** Empty if the key has no message, or its latest is a tombstone or has expired. For the session's context. */
    public Future<Optional<LogReads.Excerpt>> latest(Resource<Topic> topic, ByteString key) {
        byte[] bytes = key.toByteArray();
        LeaseKey partition = Logs.key(
                topic,
                Partitioner.partitionOf(bytes, 0, bytes.length, topic.spec().getPartitions()));
        Supplier<Optional<LogReads.Excerpt>> search = () -> {
            turns.acquireUninterruptibly();
            try {
                return new Search(partition, bytes).run();
            } finally {
                turns.release();
            }
        };
        return Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(search, Thread::startVirtualThread), session.context())
                .recover(failure -> Future.failedFuture(Failures.ofRead(
                        failure instanceof CompletionException && failure.getCause() != null
                                ? failure.getCause()
                                : failure)));
    }

    private final class Search {
        final LeaseKey partition;
        final byte[] key;
        final KeyHash hash;
        final ObjectReader reader;

        Search(LeaseKey partition, byte[] key) {
            this.partition = partition;
            this.key = key;
            this.hash = KeyHash.of(Region.of(key));
            this.reader = new ObjectReader(store, partition.part());
        }

        Optional<LogReads.Excerpt> run() {
            while (true) {
                List<Row> heads = sql.query("""
                        SELECT start_offset, tiered_offset, pubsub.end_offset(topic, part),
                               ARRAY(SELECT id FROM pubsub.segment s WHERE s.topic = p.topic AND s.part = p.part AND messages > 0
                                     ORDER BY end_offset DESC)
                        FROM pubsub.partition p WHERE topic = $1 AND part = $2
                        """, partition.resource(), partition.part());
                if (heads.isEmpty()) {
                    return Optional.empty();
                }
                Row head = heads.getFirst();
                long start = head.getLong(0);
                long end = head.getLong(2);
                try {
                    Optional<Found> found = inHotTier(Math.max(start, head.getLong(1)), end);
                    return (found.isPresent() ? found : inSegments(head.getArrayOfLongs(3)))
                            .filter(latest -> latest.live() && latest.offset() >= start)
                            .map(latest -> LogReads.excerptOf(latest.batch(), partition.part(), latest.offset(), end));
                } catch (Overtaken e) {
                    sql.onSession(logs.stored()::forgetRemoved);
                }
            }
        }

        private Optional<Found> inHotTier(long first, long end) throws Overtaken {
            HotKeys known = hotKeys.asMap().computeIfAbsent(partition, any -> new HotKeys());
            List<HotKeys.Stretch> stretches = known.from(first);
            Optional<Found> found = Optional.empty();
            for (long next = stretches.isEmpty() ? first : stretches.getLast().end(); next < end; ) {
                List<LogBatch> batches = readHot(next, Long.MAX_VALUE);
                found = latestIn(batches).or(Suppliers.ofInstance(found));
                next = batches.getLast().endOffset();
                if (next < end) {
                    known.add(HotKeys.Stretch.of(batches));
                }
            }
            hotKeys.put(partition, known);
            for (HotKeys.Stretch stretch : stretches.reversed()) {
                if (found.isEmpty() && stretch.keys().mightContain(hash.high())) {
                    for (long next = Math.max(first, stretch.first()); next < stretch.end(); ) {
                        List<LogBatch> batches = readHot(next, stretch.end());
                        found = latestIn(batches).or(Suppliers.ofInstance(found));
                        next = batches.getLast().endOffset();
                    }
                }
            }
            return found;
        }

        private List<LogBatch> readHot(long offset, long end) throws Overtaken {
            List<LogBatch> batches = sql.onSession(() -> logs.stored().read(partition, offset, STRETCH_BYTES, offset));
            if (batches.isEmpty() || !batches.stream().allMatch(LogBatch::isDense)) {
                throw new Overtaken();
            }
            return batches.stream()
                    .takeWhile(batch -> batch.firstOffset() < end)
                    .toList();
        }

        private Optional<Found> inSegments(Long[] newestFirst) throws Overtaken {
            for (List<Long> ids : Lists.partition(List.of(newestFirst), PAGE_READS_AT_ONCE)) {
                List<Segment> wave = new ArrayList<>();
                for (long id : ids) {
                    wave.add(indexOf(id));
                }
                for (List<Extent> candidates : wave.stream()
                        .gather(Gatherers.mapConcurrent(PAGE_READS_AT_ONCE, this::candidatesIn))
                        .toList()) {
                    for (Extent extent : candidates) {
                        List<LogBatch> batches = new ArrayList<>();
                        reader.read(List.of(extent), batch -> batches.add(new LogBatch(batch, batch.endOffset())));
                        Optional<Found> found = latestIn(batches);
                        if (found.isPresent()) {
                            return found;
                        }
                    }
                }
            }
            return Optional.empty();
        }

        private Segment indexOf(long id) throws Overtaken {
            Segment segment = indexes.getIfPresent(id);
            if (segment == null) {
                segment = SegmentTable.load(sql, id).orElseThrow(Overtaken::new);
                indexes.put(id, segment);
            }
            return segment;
        }

        /** Newest first. */
        private List<Extent> candidatesIn(Segment segment) {
            if (segment.keys() == null) {
                return segment.extents().reversed();
            }
            int ordinal = segment.keys().find(hash, reader);
            return ordinal < 0 ? List.of() : List.of(segment.extentOf(ordinal));
        }

        /** The batches may be the cache's, so only their immutable part is used. */
        private Optional<Found> latestIn(List<LogBatch> batches) {
            Found found = null;
            for (LogBatch batch : batches) {
                PlacedBatch placed = batch.placed();
                for (RecordReader record = placed.batch().reader(); record.next(); ) {
                    int start = record.start(Field.KEY);
                    if (record.has(Field.KEY)
                            && Arrays.equals(
                                    key, 0, key.length, record.array(), start, start + record.length(Field.KEY))) {
                        found = new Found(
                                new LogBatch(placed, placed.endOffset()),
                                placed.firstOffset() + record.offsetDelta(),
                                !record.has(Field.TOMBSTONE) && !hasExpired(record));
                    }
                }
            }
            return Optional.ofNullable(found);
        }

        private boolean hasExpired(RecordReader record) {
            return record.has(Field.EXPIRY) && record.expireMillis() <= clock.millis();
        }
    }
}
