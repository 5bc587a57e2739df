package io.cellbus.pubsub.delivery;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The topics whose sweeps find nothing to delete. The longer that lasts, the less often one is tried. */
final class Stalls {
    private static final long MAX_WAIT_MILLIS = Duration.ofHours(1).toMillis();

    private record Stall(long sinceMillis, long retryMillis) {}

    private final Map<Long, Stall> byTopic = new HashMap<>();

    boolean allowsSweep(long topic, long nowMillis) {
        Stall stall = byTopic.get(topic);
        return stall == null || stall.retryMillis() <= nowMillis;
    }

    void swept(long topic, boolean deletedSome, long nowMillis) {
        Stall before = byTopic.remove(topic);
        if (!deletedSome) {
            long since = before == null ? nowMillis : before.sinceMillis();
            byTopic.put(topic, new Stall(since, nowMillis + Math.min(nowMillis - since, MAX_WAIT_MILLIS)));
        }
    }

    void keepOnly(Set<Long> topics) {
        byTopic.keySet().retainAll(topics);
    }
}
