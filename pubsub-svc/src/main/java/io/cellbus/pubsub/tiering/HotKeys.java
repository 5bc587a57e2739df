package io.cellbus.pubsub.tiering;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.segment.KeyHash;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Which stretches of a partition's hot tier may hold a key: a Bloom filter for each, made when a lookup first passes
 * it. A stretch that is still short gets none, and is read each time. Thread-safe.
 */
final class HotKeys {
    private static final double FALSE_ALARMS = 0.001;
    private static final int BYTES_PER_KEY = 2;

    /** The offsets from first up to end. */
    record Stretch(long first, long end, BloomFilter<Long> keys, int bytes) {
        static Stretch of(List<LogBatch> batches) {
            int messages = batches.stream()
                    .mapToInt(batch -> batch.placed().batch().count())
                    .sum();
            BloomFilter<Long> keys = BloomFilter.create(Funnels.longFunnel(), messages, FALSE_ALARMS);
            for (LogBatch batch : batches) {
                for (RecordReader record = batch.placed().batch().reader(); record.next(); ) {
                    if (record.has(Field.KEY)) {
                        keys.put(KeyHash.of(record).high());
                    }
                }
            }
            return new Stretch(
                    batches.getFirst().firstOffset(), batches.getLast().endOffset(), keys, BYTES_PER_KEY * messages);
        }
    }

    private final NavigableMap<Long, Stretch> byFirst = new TreeMap<>();

    /** The unbroken run of stretches from the one that holds an offset. Those before it are forgotten. */
    synchronized List<Stretch> from(long offset) {
        byFirst.headMap(offset).values().removeIf(stretch -> stretch.end() <= offset);
        List<Stretch> run = new ArrayList<>();
        long next = offset;
        for (Stretch stretch : byFirst.values()) {
            if (stretch.first() <= next && stretch.end() > next) {
                run.add(stretch);
                next = stretch.end();
            }
        }
        return run;
    }

    synchronized void add(Stretch stretch) {
        byFirst.putIfAbsent(stretch.first(), stretch);
    }

    synchronized int bytes() {
        return byFirst.values().stream().mapToInt(Stretch::bytes).sum();
    }
}
