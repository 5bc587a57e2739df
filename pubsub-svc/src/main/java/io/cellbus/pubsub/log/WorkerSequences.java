package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How far each worker has come in one partition. A worker sends one batch at a time, under sequences that rise across
 * its epochs, so the last one stored tells a new batch from a repeat. None is ever forgotten.
 */
final class WorkerSequences {
    private static final long NOTHING_STORED = Long.MIN_VALUE;

    /** By id: the highest epoch seen, and the last sequence stored. */
    private final Map<Long, Producer> latest = new HashMap<>(0);

    /** Fences the worker's lower epochs from now on, and throws if this is one of them. */
    boolean hasStored(Producer batch) {
        Producer known = latest.get(batch.id());
        if (known != null && batch.epoch() < known.epoch()) {
            throw Producers.fenced();
        }
        long last = known == null ? NOTHING_STORED : known.sequence();
        latest.put(batch.id(), new Producer(batch.id(), batch.epoch(), last));
        return batch.sequence() <= last;
    }

    void record(Producer batch) {
        latest.put(batch.id(), batch);
    }

    Stream<Producer> latest() {
        return latest.values().stream();
    }
}
