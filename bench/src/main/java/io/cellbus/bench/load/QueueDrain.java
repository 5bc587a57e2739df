package io.cellbus.bench.load;

import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Tally;

/**
 * One consumer receives and acknowledges a backlog. No one size suits products that differ a hundredfold, so each
 * backlog is what the run before would have drained in the time.
 */
public final class QueueDrain implements Load<Driver> {
    private static final long SMALLEST_BACKLOG = 10L * Driver.WINDOW;

    private final Payloads payloads;
    private double lastRate;

    public QueueDrain(Payloads payloads) {
        this.payloads = payloads;
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        long wanted = Math.max(SMALLEST_BACKLOG, (long) (lastRate * budget.seconds()));
        long backlog = Math.min(wanted, budget.messages(payloads));
        try (Topics topics = Topics.create(driver, 1)) {
            topics.fillBacklog(payloads, backlog);
            Tally received = new Tally(backlog);
            long confirmedAt = driver.drain(topics.first(), received);
            received.requireSameAs(payloads.tally(backlog));
            Run run = Run.ofRate(backlog, confirmedAt - received.firstNanos(), backlog < wanted);
            lastRate = backlog / run.seconds();
            return run;
        }
    }
}
