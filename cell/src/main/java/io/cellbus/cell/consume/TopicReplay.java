package io.cellbus.cell.consume;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Growth;
import io.cellbus.api.v1.PartitionStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Prints a topic from its oldest message, moving no cursor. A key may move to another partition when the topic grows,
 * so it prints only as far as the topic's status reaches, and all that came before a growth first.
 */
final class TopicReplay {
    /** Each round that has news gets the topic's status, which costs the cell a few queries. */
    private static final Duration PAUSE = Duration.ofMillis(50);
    /** Messages in a partition that has just been added wake no reader. */
    private static final Duration GROWTH_CHECK = Duration.ofSeconds(1);

    private static final Duration OUTAGE = Duration.ofMinutes(2);

    private final Cellbus cell;
    private final Topic first;
    private final Printer printer;
    private final long max;
    private final List<PartitionReplay> partitions = new ArrayList<>();

    TopicReplay(Cellbus cell, Topic topic, Printer printer, long max) {
        this.cell = cell;
        this.first = topic;
        this.printer = printer;
        this.max = max;
    }

    void run(boolean follow) throws IOException {

        print(first, false);
        while (follow && printer.printed() < max) {
            awaitNews();
            print(lookUp(), true);
        }
    }

    private void print(Topic topic, boolean following) throws IOException {
        List<PartitionStatus> statuses = topic.getStatus().getPartitionsList();
        for (PartitionStatus added : statuses.subList(partitions.size(), statuses.size())) {
            // What was gone before the replay began is no loss.
            long start = following ? 0 : added.getStartOffset();
            partitions.add(new PartitionReplay(cell, topic.getName(), added.getPartition(), start));
        }
        for (Growth growth : topic.getStatus().getGrowthsList()) {
            printUpTo(growth.getOffsetsList(), following);
        }
        printUpTo(statuses.stream().map(PartitionStatus::getEndOffset).toList(), following);
    }

    private void printUpTo(List<Long> ends, boolean following) throws IOException {
        for (int partition = 0; partition < ends.size(); partition++) {
            partitions.get(partition).printUpTo(ends.get(partition), printer, max);
            // Each open reader holds a few MiB of a backlog.
            if (!following) {
                partitions.get(partition).closeReader();
            }
        }
    }

    private void awaitNews() {
        Stopwatch waited = Stopwatch.createStarted();
        do {
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        } while (partitions.stream().noneMatch(PartitionReplay::hasNews)
                && waited.elapsed().compareTo(GROWTH_CHECK) < 0);
    }

    private Topic lookUp() {
        for (Stopwatch failing = Stopwatch.createStarted(); ; Uninterruptibles.sleepUninterruptibly(GROWTH_CHECK)) {
            try {
                Topic topic = cell.getTopic(first.getName());
                if (topic.getStatus().getIncarnation() != first.getStatus().getIncarnation()) {
                    throw Reason.TOPIC_REPLACED.because("The topic was deleted and made again.");
                }
                return topic;
            } catch (CellbusException e) {
                if (!e.reason().retryable() || failing.elapsed().compareTo(OUTAGE) > 0) {
                    throw e;
                }
            }
        }
    }
}
