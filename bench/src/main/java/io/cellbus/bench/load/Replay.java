package io.cellbus.bench.load;

import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a backlog from its start, with a new reader each time, until the time is up. All runs share the backlog. */
public final class Replay implements Load<Driver> {
    private final Payloads payloads;
    private final Tally published;
    private @Nullable Topics topics;

    public Replay(Payloads payloads, long backlog) {
        this.payloads = payloads;
        this.published = payloads.tally(backlog);
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        if (topics == null) {
            topics = Topics.create(driver, 1);
            topics.fillBacklog(payloads, published.expected());
        }
        long messages = 0;
        long nanos = 0;
        while (nanos < budget.nanos()) {
            Tally read = new Tally(published.expected());
            driver.read(topics.first(), read);
            read.requireSameAs(published);
            messages += read.expected();
            nanos += read.lastNanos() - read.firstNanos();
        }
        return Run.ofRate(messages, nanos, false);
    }

    @Override
    public void finish() throws Exception {
        Objects.requireNonNull(topics).close();
    }
}
