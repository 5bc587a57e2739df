package io.cellbus.pubsub.catalog;

import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.resource.Specs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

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
        Topic topic = Specs.withDefaults(requested, DEFAULTS).toBuilder()
                .clearEarlierPartitions()
                .build();
        if (topic.getPartitions() < 1 || topic.getPartitions() > Limits.PARTITIONS) {
            throw Reason.INVALID_ARGUMENT.because("partitions must be from 1 to " + Limits.PARTITIONS + ".");
        }
        if (ExchangeTopics.isInbox(topic.getName()) && topic.getPartitions() > 1) {
            throw Reason.INVALID_ARGUMENT.because("An exchange's inbox has one partition.");
        }
        if (ExchangeTopics.isOfExchange(topic.getName()) && !topic.getSchema().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because(
                    "An exchange's own topics must take any message, so they cannot have a schema.");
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

    /** What to store when a complete spec replaces another. */
    public static Topic changed(Topic current, Topic requested) {
        Specs.requireUnchanged("compacted", current.getCompacted(), requested.getCompacted());
        int partitions = current.getPartitions();
        if (requested.getPartitions() < partitions) {
            throw Reason.IMMUTABLE_FIELD.because("partitions is " + partitions + " and cannot shrink to "
                    + requested.getPartitions() + ". Send " + partitions + " or more, or make another topic.");
        }
        boolean grows = requested.getPartitions() > partitions;
        if (grows && current.getCompacted()) {
            throw Reason.IMMUTABLE_FIELD.because("partitions is " + partitions + " and cannot grow, as a compacted"
                    + " topic keeps each key in one partition. Send " + partitions + ", or make another topic.");
        }
        return requested.toBuilder()
                .addAllEarlierPartitions(grows ? partitionCounts(current) : current.getEarlierPartitionsList())
                .build();
    }

    /** Every number of partitions that the topic has had, oldest first. */
    public static List<Integer> partitionCounts(Topic topic) {
        List<Integer> counts = new ArrayList<>(topic.getEarlierPartitionsList());
        counts.add(topic.getPartitions());
        return counts;
    }

    /** An earlier number passes, as the append may be the retry of one that was stored. */
    public static void requireHashedOver(Topic topic, int partitions) {
        if (partitions != topic.getPartitions()
                && !topic.getEarlierPartitionsList().contains(partitions)) {
            throw partitionsChanged(topic.getPartitions(), partitions);
        }
    }

    public static CellbusException partitionsChanged(int partitions, int assumed) {
        CellbusException changed = Reason.PARTITIONS_CHANGED.because("The topic has " + partitions + " partitions, not "
                + assumed + ". Get it again, and partition the messages anew.");
        return new CellbusException(
                changed.problem().toBuilder().setPartitions(partitions).build());
    }

    public static void requirePartition(Topic topic, int partition) {
        requirePartition(topic.getPartitions(), partition);
    }

    public static void requirePartition(int partitions, int partition) {
        if (partition < 0 || partition >= partitions) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The topic has no partition " + partition + "; they go from 0 to " + (partitions - 1) + ".");
        }
    }

    public static void requirePartitionForOffset(Topic topic, boolean given) {
        if (!given && topic.getPartitions() > 1) {
            throw Reason.INVALID_ARGUMENT.because("The topic has several partitions. Say which one the offset is in.");
        }
    }
}
