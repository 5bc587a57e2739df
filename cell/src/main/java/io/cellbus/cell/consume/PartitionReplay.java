package io.cellbus.cell.consume;

import io.cellbus.client.Cellbus;
import io.cellbus.client.LogReader;
import io.cellbus.client.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** How far a replay has printed one partition, and what it has read beyond that. */
final class PartitionReplay {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Cellbus cell;
    private final String topic;
    private final int partition;
    private final Deque<Received> held = new ArrayDeque<>();
    private @Nullable LogReader reader;
    /** The lowest offset that it may still print. */
    private long position;

    PartitionReplay(Cellbus cell, String topic, int partition, long startOffset) {
        this.cell = cell;
        this.topic = topic;
        this.partition = partition;
        this.position = startOffset;
    }

    /** Stops early once the printer has printed {@code max} messages. */
    void printUpTo(long end, Printer printer, long max) throws IOException {
        while (position < end && printer.printed() < max) {
            if (held.isEmpty()) {
                held.addAll(reader().poll(POLL));
            }
            while (!held.isEmpty() && held.getFirst().offset() < end && printer.printed() < max) {
                printer.print(held.removeFirst());
            }
            position = held.isEmpty() ? reader().position() : held.getFirst().offset();
            printer.flush();
        }
    }

    boolean hasNews() {
        return !held.isEmpty() || held.addAll(reader().poll(Duration.ZERO));
    }

    private LogReader reader() {
        if (reader == null) {
            reader = cell.reader(topic, partition, position);
        }
        return reader;
    }

    void closeReader() {
        if (reader != null) {
            reader.close();
            reader = null;
            held.clear();
        }
    }
}
