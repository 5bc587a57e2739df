package io.cellbus.bench.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cellbus.bench.driver.Acks;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * New subscriptions, one after another, pick about one message in a hundred from a backlog that all runs share. The
 * rate counts the messages scanned.
 */
public final class FilterScan implements Load<Driver> {
    private static final String FILTER = "payload.amount >= 9800 AND payload.currency = 'EUR'";

    private final Payloads payloads = Payloads.orders(240);
    private final long backlog;
    private final Tally wanted = new Tally(0);
    private long wantedCount;
    private @Nullable Topics topics;

    public FilterScan(long backlog) {
        this.backlog = backlog;
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        CellbusDriver cell = (CellbusDriver) driver;
        if (topics == null) {
            topics = Topics.create(driver, 1);
            fill(cell, topics.first());
        }
        Map<Long, Duration> cpuBefore = cell.footprint().cpuTimes();
        long began = System.nanoTime();
        long scanned = 0;
        long nanos = 0;
        while (nanos < budget.nanos()) {
            Tally received = new Tally(wantedCount);
            nanos += cell.drainFiltered(topics.first(), FILTER, received);
            received.requireSameAs(wanted);
            scanned += backlog;
        }
        double cpuPercent = 100.0 * cell.footprint().cpuNanosSince(cpuBefore) / (System.nanoTime() - began);
        return new Run(
                scanned,
                nanos / 1e9,
                false,
                Map.of(Metric.RATE, scanned * 1e9 / nanos, Metric.CPU_PERCENT, cpuPercent));
    }

    private void fill(CellbusDriver cell, String topic) throws Exception {
        ObjectMapper json = new ObjectMapper();
        Acks acks = new Acks();
        try (Driver.BulkSender sender = cell.jsonSender(topic, acks)) {
            for (long n = 0; n < backlog; n++) {
                sender.send(payloads.get(n));
                JsonNode order = json.readTree(payloads.get(n));
                if (order.get("amount").asDouble() >= 9800
                        && order.get("currency").asText().equals("EUR")) {
                    wanted.add(payloads.get(n));
                    wantedCount++;
                }
            }
            sender.flush();
            acks.await(backlog);
        }
        Topics.syncDisks();
    }

    @Override
    public void finish() throws Exception {
        Objects.requireNonNull(topics).close();
    }
}
