package io.cellbus.streaming.runner;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Leases;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.Committer;
import io.cellbus.streaming.checkpoint.Superseded;
import io.cellbus.streaming.input.Bell;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;

/** Keeps one saved query running, with a new {@link Attempt} after each change. For one thread, unless a method says. */
final class QueryWorker {
    private static final Logger LOG = Logger.getLogger(QueryWorker.class);

    /** How often it looks whether a grant or memory that it lacks is back. */
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Surroundings around;
    private final Commons commons;
    private final Bell bell = new Bell();
    private final Chunking chunking = new Chunking();
    private final AtomicLong latestVersion = new AtomicLong();
    private volatile boolean stopped;

    QueryWorker(Surroundings around, Commons commons) {
        this.around = around;
        this.commons = commons;
    }

    /** For any thread. */
    void stop() {
        stopped = true;
        bell.ring();
    }

    /** For any thread. */
    void sawVersion(long version) {
        if (latestVersion.getAndAccumulate(version, Math::max) < version) {
            bell.ring();
        }
    }

    /** Works until it is stopped, or until a failure that is worth another try. */
    void run() {
        while (!stopped) {
            SavedQuery query = around.load().orElseThrow(Leases::deleted);
            try {
                attempt(query);
            } catch (Superseded | Chunking.Overflow e) {
                LOG.debugf(
                        "The query %s goes back to its checkpoint.",
                        query.resource().name());
            } catch (Attempt.Denied e) {
                rest(query, () -> around.missingGrant(query).isEmpty());
            } catch (MemoryPool.Crowded e) {
                giveWay(query, e.neededBytes);
            } catch (CellbusException e) {
                boolean passing = e.reason().retryable() || e.reason() == Reason.INTERNAL;
                note(query, e.getMessage() + adviceFor(e), !passing);
                if (passing) {
                    throw e;
                }
                if (e.reason() == Reason.DATA_CORRUPT) {
                    // A new attempt would read the same damaged output before it saw that the query has failed.
                    rest(query, () -> false);
                }
            } catch (RuntimeException | StackOverflowError e) {
                note(query, Failures.explain(e).problem().getDetail(), true);
            }
        }
    }

    private static String adviceFor(CellbusException failure) {
        return switch (failure.reason()) {
            case NOT_FOUND, TOPIC_REPLACED, LOG_DIVERGED -> " Restart the query to read what the topic has now.";
            case DATA_CORRUPT -> " Resume the query to try again, or restart it.";
            default -> "";
        };
    }

    private boolean isOver(SavedQuery query) {
        return stopped || latestVersion.get() > query.resource().version();
    }

    private void attempt(SavedQuery query) {
        Runnable check = () -> {
            if (isOver(query)) {
                throw new Superseded();
            }
        };
        try (Attempt attempt = new Attempt(query, around, commons, chunking, new Attempt.Signals(check, bell::ring))) {
            while (!isOver(query)) {
                if (!attempt.step()) {
                    bell.await(attempt.nanosUntilDue());
                }
            }
        }
    }

    private void giveWay(SavedQuery query, long neededBytes) {
        MemoryPool pool = commons.pool;
        String shared = "the " + pool.capacity() + " bytes that this server has for the state of all queries";
        if (neededBytes > pool.capacity()) {
            note(query, "It needs more than " + shared + ". Give the server more heap, and resume the query.", true);
        } else {
            note(query, "It is the largest in " + shared + ", which are taken. It goes on when there is room.", false);
            // With room to grow, or it would only load its state to give way again.
            long wanted = Math.min(pool.capacity(), neededBytes + neededBytes / 8);
            rest(query, () -> pool.capacity() - pool.used() >= wanted);
        }
    }

    private void rest(SavedQuery query, BooleanSupplier until) {
        do {
            bell.await(RECHECK_NANOS);
        } while (!isOver(query) && !until.getAsBoolean());
    }

    private void note(SavedQuery query, String error, boolean failed) {
        if (failed) {
            commons.stops.increment();
        }
        try {
            Committer.noteIn(
                    around.checkpoints(), error, failed ? query.resource().version() : 0);
        } catch (Superseded e) {
            throw Leases.deleted();
        }
    }
}
