package io.cellbus.cell.consume;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.CellbusException;
import io.cellbus.api.v1.Growth;
import io.cellbus.api.v1.PartitionStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LogReader;
import io.cellbus.client.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prints a topic from its oldest message, moving no cursor. */
final class TopicReplay {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration IDLE_PAUSE = Duration.ofMillis(10);
    private static final Duration GROWTH_CHECK = Duration.ofSeconds(5);

    private final Cellbus cell;
    private final Topic topic;
    private final Printer printer;
    private final long max;
    /** Of the partitions that it has begun. */
    private final Map<Integer, Long> positions = new HashMap<>();

    TopicReplay(Cellbus cell, Topic topic, Printer printer, long max) {
        this.cell = cell;
        this.topic = topic;
        this.printer = printer;
        this.max = max;
    }

    void run(boolean follow) throws IOException {
        // A key may have moved to another partition at each growth, so all that came before one is printed first.
        for (Growth growth : topic.getStatus().getGrowthsList()) {
            catchUp(growth.getOffsetsList());
        }
        catchUp(topic.getStatus().getPartitionsList().stream()
                .map(PartitionStatus::getEndOffset)
                .toList());
        if (follow) {
            follow();
        }
    }

    /** Takes one partition at a time, as each open reader holds a few MiB of it. */
    private void catchUp(List<Long> ends) throws IOException {
        for (int partition = 0; partition < ends.size() && wantsMore(); partition++) {
            long end = ends.get(partition);
            if (end > positions.getOrDefault(partition, 0L)) {
                try (LogReader reader = open(partition)) {
                    while (reader.position() < end && wantsMore()) {
                        print(reader.poll(POLL), end);
                    }
                    // What was gone before the replay began is no loss.
                    positions.put(partition, Math.max(end, startOffset(partition)));
                }
            }
        }
    }

    private long startOffset(int partition) {
        return topic.getStatus().getPartitions(partition).getStartOffset();
    }

    private LogReader open(int partition) {
        Long position = positions.get(partition);
        return position == null
                ? cell.reader(topic.getName(), partition)
                : cell.reader(topic.getName(), partition, position);
    }

    private void follow() throws IOException {
        List<LogReader> readers = new ArrayList<>();
        int partitions = topic.getPartitions();
        long checkedNanos = System.nanoTime();
        while (wantsMore()) {
            while (readers.size() < partitions) {
                readers.add(open(readers.size()));
            }
            long before = printer.printed();
            for (LogReader reader : readers) {
                print(reader.poll(Duration.ZERO), Long.MAX_VALUE);
            }
            if (printer.printed() == before) {
                Uninterruptibles.sleepUninterruptibly(IDLE_PAUSE);
            }
            if (System.nanoTime() - checkedNanos > GROWTH_CHECK.toNanos()) {
                partitions = partitionsNow(partitions);
                checkedNanos = System.nanoTime();
            }
        }
    }

    /** The readers report an outage that lasts. */
    private int partitionsNow(int known) {
        try {
            return cell.getTopic(topic.getName()).getPartitions();
        } catch (CellbusException e) {
            if (!e.reason().retryable()) {
                throw e;
            }
            return known;
        }
    }

    private void print(List<Received> messages, long end) throws IOException {
        messages.stream()
                .takeWhile(message -> message.offset() < end)
                .limit(max - printer.printed())
                .forEach(printer::print);
        printer.flush();
    }

    private boolean wantsMore() {
        return printer.printed() < max;
    }
}
