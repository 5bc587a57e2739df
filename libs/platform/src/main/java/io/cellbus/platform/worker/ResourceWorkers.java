package io.cellbus.platform.worker;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.api.CellbusException;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.Resource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.CountDownLatch;
import org.jboss.logging.Logger;

/**
 * Keeps a task running for each resource of a kind, on whichever replica gets its lease. A task has a virtual thread,
 * and starts again, after a growing rest, whenever it fails. For the session's context only.
 */
public final class ResourceWorkers {
    private static final Logger LOG = Logger.getLogger(ResourceWorkers.class);
    private static final long SCAN_MILLIS = 2000;
    private static final long FIRST_REST_MILLIS = 100;
    private static final int MAX_BACKOFF_DOUBLINGS = 5;

    /** A task that has lasted this long is no longer failing in a row. */
    private static final Duration HEALTHY = Duration.ofSeconds(10);

    /** The resource that a task works for. */
    public record Assignment(long id, String workspace, String name, long parent) {
        public static Assignment of(Resource<?> resource) {
            return new Assignment(resource.id(), resource.workspace(), resource.name(), resource.parent());
        }

        public LeaseKey key() {
            return new LeaseKey(id, 0);
        }
    }

    public interface Task {
        /** Works until {@code stop} succeeds, which it does when the lease or the resource is gone. */
        void run(Assignment assignment, Future<Void> stop) throws InterruptedException;
    }

    private final Session session;
    private final String kind;
    private final Task task;
    private final Leases<Run> leases;
    private final Counter failures;
    private boolean scanning;

    public ResourceWorkers(Session session, Kind<?> kind, Task task, MeterRegistry metrics) {
        this.session = session;
        this.kind = kind.name();
        this.task = task;
        this.leases = new Leases<>(session);
        this.failures = metrics.counter("cellbus.worker.failures", "worker", kind.name());
        session.onCatalogChange(this::clearJournalsOfDeleted);
        session.every(SCAN_MILLIS, this::scan);
        scan();
    }

    /** Starts the resource's task now, unless it runs already. */
    public Future<Void> start(Assignment assignment) {
        return leases.route(
                assignment.key(),
                () -> Future.succeededFuture(new Run(assignment)),
                Run::start,
                elsewhere -> Future.succeededFuture());
    }

    /** A claim whose answer was lost leaves a lease with no task, so this replica's own are counted too. */
    private void scan() {
        if (scanning) {
            return;
        }
        scanning = true;
        session.query(
                        session.sql("""
                        WITH untended AS (
                            SELECT r.id, r.workspace, r.name, r.parent, l.holder
                            FROM $schema.resource r LEFT JOIN $schema.lease l ON l.resource = r.id
                            WHERE r.kind = $1 AND (l.holder IS NULL OR l.holder = $2 OR l.holder NOT IN
                                (SELECT h.id FROM $schema.holder h WHERE $schema.is_alive(h))))
                        SELECT * FROM untended WHERE holder IS DISTINCT FROM $2
                            OR (SELECT count(*) FROM untended WHERE holder = $2) <> $3
                        """),
                        Tuple.of(kind, session.id(), leases.allOwned().size()))
                .compose(rows -> {
                    Iterator<Row> next = rows.iterator();
                    return Futures.repeatWhile(next::hasNext, () -> {
                        Row row = next.next();
                        return start(new Assignment(row.getLong(0), row.getString(1), row.getString(2), row.getLong(3)))
                                .otherwiseEmpty();
                    });
                })
                .onComplete(scanned -> scanning = false);
    }

    private void clearJournalsOfDeleted() {
        session.query(
                session.sql("DELETE FROM $schema.journal j"
                        + " WHERE NOT EXISTS (SELECT FROM $schema.resource r WHERE r.id = j.resource)"),
                Tuple.tuple());
    }

    private final class Run implements Leases.Owned {
        private final Assignment assignment;

        private final CountDownLatch stopped = new CountDownLatch(1);
        private volatile Promise<Void> attempt = Promise.promise();
        private boolean started;

        Run(Assignment assignment) {
            this.assignment = assignment;
        }

        Future<Void> start() {
            if (!started) {
                started = true;
                Thread.ofVirtual().name("cellbus-" + kind).start(this::keepRunning);
            }
            return Future.succeededFuture();
        }

        @Override
        public void close(CellbusException cause) {
            stopped.countDown();
            attempt.tryComplete();
        }

        private void keepRunning() {
            for (int failuresInARow = 0; ; failuresInARow++) {
                // One for each attempt, so that a failed one's listeners are let go.
                attempt = Promise.promise();
                if (stopped.getCount() == 0) {
                    return;
                }
                Stopwatch lasted = Stopwatch.createStarted();
                try {
                    task.run(assignment, attempt.future());
                } catch (InterruptedException | RuntimeException | Error e) {
                    failuresInARow = lasted.elapsed().compareTo(HEALTHY) > 0 ? 0 : failuresInARow;
                    report(e, failuresInARow);
                }
                var _ = Uninterruptibles.awaitUninterruptibly(
                        stopped,
                        Duration.ofMillis(FIRST_REST_MILLIS << Math.min(failuresInARow, MAX_BACKOFF_DOUBLINGS)));
            }
        }

        /** A neighbour's restart or a deletion is no news, so a known failure is logged only once it has lasted. */
        private void report(Throwable failure, int failuresBefore) {
            if (stopped.getCount() == 0) {
                return;
            }
            failures.increment();
            if (!(failure instanceof CellbusException)) {
                LOG.errorf(failure, "The worker of the %s %s failed", kind, assignment.name());
            } else if (failuresBefore == MAX_BACKOFF_DOUBLINGS) {
                LOG.warnf("The worker of the %s %s keeps failing: %s", kind, assignment.name(), failure.getMessage());
            }
        }
    }
}
