package io.cellbus.pubsub.log;

import io.cellbus.platform.lease.LeaseKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Batches lately written or read, within a bound. The oldest entry leaves first, as suits a log. For one thread. */
final class BatchCache {
    private record Entry(LeaseKey partition, LogBatch batch) {}

    private final long capacityBytes;
    private final Map<LeaseKey, NavigableMap<Long, LogBatch>> byPartition = new HashMap<>();
    private final Queue<Entry> byAge = new ArrayDeque<>();
    private long bytes;
    private boolean used;

    BatchCache(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Returns the instance that the cache holds. */
    LogBatch put(LeaseKey partition, LogBatch batch) {
        LogBatch known = find(partition, batch.firstOffset());
        if (known != null && known.endOffset() >= batch.endOffset()) {
            return known;
        }
        LogBatch kept = batch.compact();
        byPartition.computeIfAbsent(partition, key -> new TreeMap<>()).put(kept.firstOffset(), kept);
        byAge.add(new Entry(partition, kept));
        bytes += kept.weight();
        while (bytes > capacityBytes && byAge.size() > 1) {
            evict(byAge.remove());
        }
        return kept;
    }

    long capacityBytes() {
        return capacityBytes;
    }

    boolean isEmpty() {
        return byAge.isEmpty();
    }

    /** Their memory counts until their turn to leave comes. */
    void evictBelow(LeaseKey partition, long offset) {
        NavigableMap<Long, LogBatch> batches = byPartition.get(partition);
        if (batches != null) {
            batches.headMap(offset).clear();
        }
    }

    /** Empties the cache if nobody has looked in it since the last call. */
    void clearIfUnused() {
        while (!used && !byAge.isEmpty()) {
            evict(byAge.remove());
        }
        used = false;
    }

    private void evict(Entry entry) {
        bytes -= entry.batch().weight();
        byPartition.computeIfPresent(entry.partition(), (key, batches) -> {
            batches.remove(entry.batch().firstOffset(), entry.batch());
            return batches.isEmpty() ? null : batches;
        });
    }

    @Nullable
    LogBatch find(LeaseKey partition, long offset) {
        used = true;
        NavigableMap<Long, LogBatch> batches = byPartition.get(partition);
        Map.Entry<Long, LogBatch> before = batches == null ? null : batches.floorEntry(offset);
        return before != null && before.getValue().holds(offset) ? before.getValue() : null;
    }

    /** The unbroken run of batches from the one that holds the offset. The first comes whatever its size. */
    List<LogBatch> run(LeaseKey partition, long offset, int maxBytes) {
        List<LogBatch> run = new ArrayList<>();
        long size = 0;
        for (LogBatch batch = find(partition, offset); batch != null; batch = find(partition, batch.endOffset())) {
            // What was cached before a compaction may overlap what was cached after it.
            if (!run.isEmpty()
                    && (size + batch.storedBytes() > maxBytes
                            || batch.firstOffset() < run.getLast().endOffset())) {
                break;
            }
            size += batch.storedBytes();
            run.add(batch);
        }
        return run;
    }
}
