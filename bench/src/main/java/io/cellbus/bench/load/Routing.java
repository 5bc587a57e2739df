package io.cellbus.bench.load;

import io.cellbus.bench.driver.Acks;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.ExchangeDriver;
import io.cellbus.bench.driver.Tally;
import io.cellbus.bench.load.TenantRoutes.Subject;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thread publishes to a topic exchange, and is timed until every copy is in its topic. All runs share the bindings.
 * An exchange may acknowledge faster than it routes, so each run is sized from the one before.
 */
public final class Routing implements Load<Driver> {
    private static final String EXCHANGE = "events";
    private static final double FIRST_RATE = 5_000;

    private final Payloads payloads;
    private final TenantRoutes routes;
    private final long[] copies;
    private final List<byte[]> firstTopicPayloads = new ArrayList<>();
    private @Nullable Topics topics;
    private double rate = FIRST_RATE;

    public Routing(Payloads payloads, int bindings, int targets) {
        this.payloads = payloads;
        this.routes = new TenantRoutes(bindings, targets);
        this.copies = new long[targets];
    }

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        ExchangeDriver router = (ExchangeDriver) driver;
        if (topics == null) {
            topics = Topics.create(driver, copies.length);
            router.createExchange(EXCHANGE, routes.routes(topics.names()));
        }
        Topics.syncDisks();
        // The exchange stores each message too, and some have several copies.
        long cap = budget.messages(payloads) / 3;
        Run run = publish(router, Math.min(cap, (long) (rate * budget.seconds())), cap);
        rate = run.messages() / run.seconds();

        expect(run.messages());
        for (int topic = 0; topic < copies.length; topic++) {
            topics.requireStored(topics.names().get(topic), copies[topic]);
        }
        return run;
    }

    /** Reads back one topic. */
    @Override
    public void finish() throws Exception {
        try (Topics made = Objects.requireNonNull(topics)) {
            Tally published = new Tally(copies[0]);
            firstTopicPayloads.forEach(published::add);
            Tally read = new Tally(copies[0]);
            made.driver().read(made.first(), read);
            read.requireSameAs(published);
            ((ExchangeDriver) made.driver()).deleteExchange(EXCHANGE);
        }
    }

    private Run publish(ExchangeDriver router, long messages, long cap) throws Exception {
        Acks acks = new Acks();
        Iterator<Subject> subjects = routes.subjects();
        try (Driver.BulkSender sender =
                router.exchangeSender(EXCHANGE, () -> subjects.next().text(), acks)) {
            long start = System.nanoTime();
            for (long n = 0; n < messages; n++) {
                sender.send(payloads.get(n));
            }
            sender.flush();
            acks.await(messages);
            router.awaitRouted(EXCHANGE);
            return Run.ofRate(messages, System.nanoTime() - start, messages == cap);
        }
    }

    private void expect(long messages) {
        Iterator<Subject> subjects = routes.subjects();
        for (long n = 0; n < messages; n++) {
            for (int target : subjects.next().targets()) {
                copies[target]++;
                if (target == 0) {
                    firstTopicPayloads.add(payloads.get(n));
                }
            }
        }
    }
}
