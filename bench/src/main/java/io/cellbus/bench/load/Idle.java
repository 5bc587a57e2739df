package io.cellbus.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Makes many topics, each with a subscription that has taken a message, and then does nothing. */
public final class Idle implements Load<Driver> {
    private static final int THREADS = 16;

    private final int topics;
    private boolean made;

    public Idle(int topics) {
        this.topics = topics;
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        CellbusDriver cell = (CellbusDriver) driver;
        if (!made) {
            Threads.run(THREADS, thread -> make(cell, thread));
            made = true;
        }
        Map<Long, Duration> before = cell.footprint().cpuTimes();
        Thread.sleep(Duration.ofNanos(budget.nanos()));
        long usedNanos = cell.footprint().cpuNanosSince(before);
        return new Run(
                0,
                budget.seconds(),
                false,
                Map.of(
                        Metric.CPU_PERCENT,
                        100.0 * usedNanos / budget.nanos(),
                        Metric.HEAP_MIB,
                        cell.footprint().liveHeapMib()));
    }

    private boolean make(CellbusDriver cell, int thread) throws Exception {
        for (int n = thread; n < topics; n += THREADS) {
            String name = "idle-" + n;
            cell.createTopics(List.of(name));
            try (Driver.BatchCaller caller = cell.batchCaller(name)) {
                if (caller.publish(List.of("{}".getBytes(UTF_8))) != caller.pullAndAck(new Tally(1))) {
                    throw new IllegalStateException("The message of " + name + " did not come back.");
                }
            }
        }
        return true;
    }
}
