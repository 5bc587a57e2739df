package io.cellbus.bench.load;

import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Driver.BatchCaller;
import io.cellbus.bench.driver.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Callers with one request in flight each publish batches until the time is up, then pull and acknowledge them. */
public record BatchCalls(Payloads payloads, int callerCount) implements Load<Driver> {
    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        List<BatchCaller> callers = new ArrayList<>();
        try (Topics topics = Topics.create(driver, 1)) {
            while (callers.size() < callerCount) {
                callers.add(((CellbusDriver) driver).batchCaller(topics.first()));
            }
            AtomicLong taken = new AtomicLong();
            long start = System.nanoTime();
            long acknowledged = Threads.run(callerCount, i -> publish(callers.get(i), taken, start, budget)).stream()
                    .mapToLong(Long::longValue)
                    .sum();
            double publishSeconds = (System.nanoTime() - start) / 1e9;
            topics.requireStored(topics.first(), acknowledged);
            Topics.syncDisks();

            long pullStart = System.nanoTime();
            List<Tally> pulled = Threads.run(callerCount, i -> pull(callers.get(i), acknowledged));
            double pullSeconds = (System.nanoTime() - pullStart) / 1e9;

            Tally all = new Tally(acknowledged);
            pulled.forEach(all::addAll);
            all.requireSameAs(payloads.tally(taken.get()));
            for (BatchCaller caller : callers) {
                caller.close();
            }
            return new Run(
                    acknowledged,
                    publishSeconds,
                    acknowledged >= budget.messages(payloads),
                    Map.of(
                            Metric.PUBLISH_RATE, acknowledged / publishSeconds,
                            Metric.PULL_RATE, acknowledged / pullSeconds));
        }
    }

    private long publish(BatchCaller caller, AtomicLong taken, long start, Budget budget) throws Exception {
        long acknowledged = 0;
        while (System.nanoTime() - start < budget.nanos() && taken.get() < budget.messages(payloads)) {
            long first = taken.getAndAdd(BatchCaller.MESSAGES);
            List<byte[]> batch = new ArrayList<>(BatchCaller.MESSAGES);
            for (int i = 0; i < BatchCaller.MESSAGES; i++) {
                batch.add(payloads.get(first + i));
            }
            acknowledged += caller.publish(batch);
        }
        return acknowledged;
    }

    private static Tally pull(BatchCaller caller, long backlog) throws Exception {
        Tally tally = new Tally(backlog);
        int pulled;
        do {
            pulled = caller.pullAndAck(tally);
        } while (pulled > 0);
        return tally;
    }
}
