package io.cellbus.bench.load;

import io.cellbus.bench.driver.Driver;

/** One thread publishes to one topic as fast as the client lets it. */
public record BulkPublish(Payloads payloads) implements Load<Driver> {
    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        try (Topics topics = Topics.create(driver, 1)) {
            Run run = topics.fill(payloads, budget.messages(payloads), budget.nanos());
            if (!budget.warmUp()) {
                topics.readBack(topics.first(), payloads, run.messages());
            }
            return run;
        }
    }
}
