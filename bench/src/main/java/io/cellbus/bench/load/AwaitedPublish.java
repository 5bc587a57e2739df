package io.cellbus.bench.load;

import io.cellbus.bench.driver.Driver;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Each publisher has a thread and a topic of its own, and awaits every acknowledgement. They share one client. All
 * runs share the topics, as making, reading and deleting many of them leaves a server busy during the next run.
 */
public final class AwaitedPublish implements Load<Driver> {
    private record Session(Topics topics, Driver.AwaitingSender sender) {}

    private final Payloads payloads;
    private final long[] published;
    private @Nullable Session session;

    public AwaitedPublish(Payloads payloads, int publishers) {
        this.payloads = payloads;
        this.published = new long[publishers];
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        if (session == null) {
            Topics topics = Topics.create(driver, published.length);
            session = new Session(topics, driver.awaitingSender(topics.names()));
        }
        Driver.AwaitingSender sender = session.sender;
        long start = System.nanoTime();
        List<long[]> latencies = Threads.run(published.length, topic -> publish(sender, topic, start + budget.nanos()));
        long nanos = System.nanoTime() - start;
        long[] all = latencies.stream().flatMapToLong(Arrays::stream).toArray();
        return Run.ofRate(all.length, nanos, false).withLatencies(all);
    }

    @Override
    public void finish() throws Exception {
        Objects.requireNonNull(session).sender.close();
        try (Topics topics = session.topics) {
            for (int topic = 0; topic < published.length; topic++) {
                topics.readBack(topics.names().get(topic), payloads, published[topic]);
            }
        }
    }

    /** Returns each message's latency in nanoseconds. */
    private long[] publish(Driver.AwaitingSender sender, int topic, long end) throws Exception {
        LongStream.Builder latencies = LongStream.builder();
        long index = published[topic];
        for (long now = System.nanoTime(); now - end < 0; ) {
            long before = now;
            sender.sendAndWait(topic, payloads.get(index++));
            now = System.nanoTime();
            latencies.add(now - before);
        }
        published[topic] = index;
        return latencies.build().toArray();
    }
}
