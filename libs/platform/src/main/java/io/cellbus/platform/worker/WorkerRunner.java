package io.cellbus.platform.worker;

import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Session;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Runs a service's workers for the length of a session. It takes each one's lease when that is free, calls it until it
 * has no more to do, rests, and rests longer after each failure.
 */
public final class WorkerRunner {
    private static final Logger LOG = Logger.getLogger(WorkerRunner.class);
    private static final int THREADS = 4;
    private static final int MAX_BACKOFF_DOUBLINGS = 4;

    /** The row of the resource table that stands for the service itself. */
    private static final long SERVICE = 1;

    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(
            THREADS, Thread.ofPlatform().daemon().name("cellbus-worker-", 0).factory());
    private final BlockingSql sql;
    private final String claim;
    private final long restMillis;
    private final MeterRegistry metrics;

    /** To be made on the session's context. */
    public WorkerRunner(Session session, Duration rest, MeterRegistry metrics) {
        this.sql = new BlockingSql(session, THREADS);
        this.claim = session.sql("SELECT id FROM $schema.claim($1, $2, $3)");
        this.restMillis = rest.toMillis();
        this.metrics = metrics;
        session.onEnd(cause -> threads.shutdownNow());
    }

    public BlockingSql sql() {
        return sql;
    }

    /** The name is that of its lease, so it never changes. */
    public void start(String name, Worker worker) {
        threads.execute(new Run(name, worker));
    }

    private final class Run implements Runnable {
        private final String name;
        private final Worker worker;
        private final Timer steps;
        private final Counter failures;
        private boolean leased;
        private int failuresInARow;

        Run(String name, Worker worker) {
            this.name = name;
            this.worker = worker;
            this.steps = metrics.timer("cellbus.worker.steps", "worker", name);
            this.failures = metrics.counter("cellbus.worker.failures", "worker", name);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A run handles its own failures.
        public void run() {
            long delayMillis;
            try {
                delayMillis = hasLease() && step() ? 0 : restMillis;
                failuresInARow = 0;
            } catch (IOException | RuntimeException | Error e) {
                if (threads.isShutdown()) {
                    return;
                }
                failures.increment();
                LOG.warnf("The %s worker failed, and will try again: %s", name, Failures.rootMessage(e));
                LOG.debug(name, e);
                delayMillis = restMillis << Math.min(failuresInARow++, MAX_BACKOFF_DOUBLINGS);
            }
            threads.schedule(this, delayMillis, TimeUnit.MILLISECONDS);
        }

        private boolean hasLease() {
            leased = leased
                    || sql.query(claim, sql.sessionId(), SERVICE, name.hashCode()).stream()
                            .anyMatch(holder -> holder.getLong(0) == sql.sessionId());
            return leased;
        }

        private boolean step() throws IOException {
            Timer.Sample began = Timer.start();
            try {
                return worker.step();
            } finally {
                began.stop(steps);
            }
        }
    }
}
