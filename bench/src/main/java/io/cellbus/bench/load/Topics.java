package io.cellbus.bench.load;

import io.cellbus.bench.driver.Acks;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A run's own topics, deleted when it ends. */
record Topics(Driver driver, List<String> names) implements AutoCloseable {
    private static final int MESSAGES_PER_CLOCK_READ = 64;

    static Topics create(Driver driver, int count) throws Exception {
        String prefix = "bench-" + UUID.randomUUID().toString().substring(0, 8) + "-";
        List<String> names = IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
        driver.createTopics(names);
        syncDisks();
        return new Topics(driver, names);
    }

    /** Keeps a run from paying for the writes that came before it. */
    static void syncDisks() throws IOException, InterruptedException {
        new ProcessBuilder("sync").inheritIO().start().waitFor();
    }

    String first() {
        return names.getFirst();
    }

    /** Publishes to the first topic until either limit, and times it to the last acknowledgement. */
    Run fill(Payloads payloads, long maxMessages, long maxNanos) throws Exception {
        Acks acks = new Acks();
        try (Driver.BulkSender sender = driver.bulkSender(first(), acks)) {
            long start = System.nanoTime();
            long sent = 0;
            while (sent < maxMessages
                    && (sent % MESSAGES_PER_CLOCK_READ != 0 || System.nanoTime() - start < maxNanos)) {
                sender.send(payloads.get(sent++));
            }
            sender.flush();
            acks.await(sent);
            return Run.ofRate(sent, System.nanoTime() - start, sent == maxMessages);
        }
    }

    void fillBacklog(Payloads payloads, long messages) throws Exception {
        fill(payloads, messages, Long.MAX_VALUE);
        requireStored(first(), messages);
        syncDisks();
    }

    /** Fails unless the topic holds just the payloads from 0 up to this count. */
    void readBack(String topic, Payloads payloads, long published) throws Exception {
        requireStored(topic, published);
        Tally read = new Tally(published);
        driver.read(topic, read);
        read.requireSameAs(payloads.tally(published));
    }

    void requireStored(String topic, long published) throws Exception {
        long stored = driver.stored(topic);
        if (stored != published) {
            throw new IllegalStateException(published + " messages were published, but " + stored + " stored.");
        }
    }

    @Override
    public void close() throws Exception {
        driver.deleteTopics(names);
    }
}
