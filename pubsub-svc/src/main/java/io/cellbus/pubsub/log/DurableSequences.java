package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.Producer;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** The last sequence that each durable producer stored in one partition. Only newer producers make it forget one. */
final class DurableSequences {
    /** The longest silent comes first. */
    private final SequencedMap<Long, Long> lastById = new LinkedHashMap<>(0);

    boolean hasStored(Producer batch) {
        Long last = lastById.get(batch.id());
        return last != null && batch.sequence() <= last;
    }

    void record(Producer batch) {
        lastById.putLast(batch.id(), batch.sequence());
        if (lastById.size() > Limits.DURABLE_PRODUCERS) {
            lastById.pollFirstEntry();
        }
    }

    Stream<Producer> latest() {
        return lastById.entrySet().stream().map(last -> Producer.durable(last.getKey(), last.getValue()));
    }
}
