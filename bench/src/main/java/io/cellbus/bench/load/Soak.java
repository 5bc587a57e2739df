package io.cellbus.bench.load;

import io.cellbus.api.v1.Topic;
import io.cellbus.bench.driver.Acks;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Footprint;
import io.cellbus.bench.driver.Patience;
import io.cellbus.client.Consumer;
import io.cellbus.client.ConsumerOptions;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Publishes at a steady rate to a topic with a size limit, while a subscription keeps up. All runs share them. */
public final class Soak implements Load<Driver> {
    private static final String NAME = "soak";
    private static final long MAX_BYTES = 8L << 30;
    private static final int MESSAGES_PER_CLOCK_READ = 1024;

    private record Session(CellbusDriver driver, Driver.BulkSender sender, Consumer consumer) {}

    private final Payloads payloads;
    private final double rate;
    private final Acks acks = new Acks();
    private final LongAdder received = new LongAdder();
    private @Nullable Session session;
    private long sent;

    public Soak(Payloads payloads, double rate) {
        this.payloads = payloads;
        this.rate = rate;
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        if (session == null) {
            session = begin((CellbusDriver) driver);
        }
        long start = System.nanoTime();
        long messages = 0;
        for (long elapsed = 0; elapsed < budget.nanos(); elapsed = System.nanoTime() - start) {
            LockSupport.parkNanos((long) (messages * 1e9 / rate) - elapsed);
            for (int n = 0; n < MESSAGES_PER_CLOCK_READ; n++, messages++) {
                session.sender.send(payloads.get(sent++));
            }
        }
        session.sender.flush();
        acks.await(sent);
        double seconds = (System.nanoTime() - start) / 1e9;
        Footprint footprint = session.driver.footprint();
        return new Run(
                messages,
                seconds,
                false,
                Map.of(
                        Metric.RATE,
                        messages / seconds,
                        Metric.BACKLOG,
                        (double) Math.max(0, sent - received.sum()),
                        Metric.STORED_MIB,
                        session.driver.storedMib(NAME),
                        Metric.HEAP_MIB,
                        footprint.liveHeapMib(),
                        Metric.DATABASE_MIB,
                        footprint.databaseMib()));
    }

    private Session begin(CellbusDriver driver) {
        driver.client()
                .putTopic(
                        Topic.newBuilder().setName(NAME).setMaxBytes(MAX_BYTES).build());
        driver.subscribe(NAME);
        ConsumerOptions options = ConsumerOptions.defaults().withConcurrency(1).withMaxMessages(10 * Driver.WINDOW);
        return new Session(
                driver,
                driver.bulkSender(NAME, acks),
                driver.client().consume(NAME, options, _ -> received.increment()));
    }

    @Override
    public void finish() throws Exception {
        Patience.await("every message", () -> received.sum() >= sent);
        Objects.requireNonNull(session).consumer.close();
        session.sender.close();
    }
}
