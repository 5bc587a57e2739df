package io.cellbus.pubsub.catalog;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.resource.Specs;
import java.time.Duration;

/** A topic's defaults and rules. */
public final class TopicSpecs {
    public static final Topic DEFAULTS = Topic.newBuilder()
            .setPartitions(1)
            .setRetention(Durations.ofMillis(Duration.ofDays(7).toMillis()))
            .setDedupWindow(Durations.ofMillis(Duration.ofMinutes(10).toMillis()))
            .build();

    private TopicSpecs() {}

    /** Fills in the defaults, and throws for a spec that breaks a rule. */
    public static Topic complete(Topic requested) {
        Topic topic = Specs.withDefaults(requested, DEFAULTS);
        if (topic.getPartitions() < 1 || topic.getPartitions() > Limits.PARTITIONS) {
            throw Reason.INVALID_ARGUMENT.because("partitions must be from 1 to " + Limits.PARTITIONS + ".");
        }
        if (topic.getMaxBytes() < 0) {
            throw Reason.INVALID_ARGUMENT.because("maxBytes cannot be negative; 0 is no limit.");
        }
        if (topic.getCompacted() && topic.getMaxBytes() > 0) {
            throw Reason.INVALID_ARGUMENT.because("A compacted topic keeps every key, so it cannot have maxBytes.");
        }
        Durations.millisWithin(
                "retention",
                topic.getRetention(),
                topic.getRetention().equals(Durations.ofMillis(0)) ? 0 : 1,
                Duration.ofDays(365_000));
        Durations.millisWithin("dedupWindow", topic.getDedupWindow(), 0, Duration.ofDays(7));
        return topic;
    }

    public static void requireChangeable(Topic current, Topic requested) {
        Specs.requireUnchanged("partitions", current.getPartitions(), requested.getPartitions());
        Specs.requireUnchanged("compacted", current.getCompacted(), requested.getCompacted());
    }

    public static void requirePartition(Topic topic, int partition) {
        if (partition < 0 || partition >= topic.getPartitions()) {
            throw Reason.INVALID_ARGUMENT.because("The topic has no partition " + partition + "; they go from 0 to "
                    + (topic.getPartitions() - 1) + ".");
        }
    }
}
