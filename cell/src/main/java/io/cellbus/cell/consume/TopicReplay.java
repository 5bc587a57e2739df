package io.cellbus.cell.consume;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.v1.PartitionStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LogReader;
import io.cellbus.client.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Prints a topic from its start, moving no cursor. */
record TopicReplay(Cellbus cell, Topic topic, Printer printer, long max) {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration IDLE_PAUSE = Duration.ofMillis(10);

    /** Takes the backlog one partition at a time, as each open reader holds a few MiB of it. */
    void run(boolean follow) throws IOException {
        long[] positions = new long[topic.getPartitions()];
        for (PartitionStatus partition : topic.getStatus().getPartitionsList()) {
            if (partition.getEndOffset() > 0 && wantsMore()) {
                positions[partition.getPartition()] = catchUp(partition);
            }
        }
        if (follow && wantsMore()) {
            follow(IntStream.range(0, positions.length)
                    .mapToObj(partition -> cell.reader(topic.getName(), partition, positions[partition]))
                    .toList());
        }
    }

    private long catchUp(PartitionStatus partition) throws IOException {
        try (LogReader reader = cell.reader(topic.getName(), partition.getPartition(), 0)) {
            while (reader.position() < partition.getEndOffset() && wantsMore()) {
                print(reader.poll(POLL));
            }
            return reader.position();
        }
    }

    private void follow(List<LogReader> readers) throws IOException {
        while (wantsMore()) {
            long before = printer.printed();
            for (LogReader reader : readers) {
                print(reader.poll(Duration.ZERO));
            }
            if (printer.printed() == before) {
                Uninterruptibles.sleepUninterruptibly(IDLE_PAUSE);
            }
        }
    }

    private void print(List<Received> messages) throws IOException {
        messages.subList(0, (int) Math.min(messages.size(), max - printer.printed()))
                .forEach(printer::print);
        printer.flush();
    }

    private boolean wantsMore() {
        return printer.printed() < max;
    }
}
