package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.platform.lease.LeaseKey;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Loads what a reader of a backlog will ask for next, while its last reply is being sent.
 * For the session's context only.
 */
final class ReadAhead {
    private static final int MAX_READERS = 4;
    private static final int MAX_BYTES = 4 * Limits.MIB;

    private record Wanted(LeaseKey partition, long offset, int maxBytes) {}

    private final BatchLoader loader;
    private final Map<Wanted, Future<List<LogBatch>>> started = new HashMap<>();

    ReadAhead(BatchLoader loader) {
        this.loader = loader;
    }

    /** The offset is below the partition's end. */
    Future<List<LogBatch>> read(LeaseKey partition, long offset, int maxBytes, long endOffset) {
        Future<List<LogBatch>> early = started.remove(new Wanted(partition, offset, maxBytes));
        return (early == null || early.failed() ? loader.load(partition, offset, maxBytes) : early).andThen(loaded -> {
            if (loaded.succeeded() && !loaded.result().isEmpty()) {
                start(new Wanted(partition, loaded.result().getLast().endOffset(), maxBytes), endOffset);
            }
        });
    }

    private void start(Wanted next, long endOffset) {
        // With more readers than places, the machine is busy enough without guessing.
        if (next.offset() < endOffset
                && next.maxBytes() <= MAX_BYTES
                && started.size() < MAX_READERS
                && !loader.isBusy()) {
            started.computeIfAbsent(
                    next, wanted -> loader.load(wanted.partition(), wanted.offset(), wanted.maxBytes()));
        }
    }

    boolean isEmpty() {
        return started.isEmpty();
    }

    void forget(LeaseKey partition) {
        started.keySet().removeIf(wanted -> wanted.partition().equals(partition));
    }

    /** Called now and then, since a reader may never come for what was loaded. */
    void clear() {
        started.clear();
    }
}
