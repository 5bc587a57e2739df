package io.cellbus.pubsub.tiering;

import io.cellbus.api.CellbusException;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.cellbus.platform.worker.WorkerRunner;
import io.cellbus.pubsub.log.Holds;
import io.cellbus.pubsub.log.Logs;
import java.time.InstantSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Starts the workers that look after stored messages. One replica runs each, for the whole cell. */
public final class Upkeep {
    private static final Logger LOG = Logger.getLogger(Upkeep.class);

    private Upkeep() {}

    /** To be called on the session's context. */
    public static History start(
            Session session,
            Logs logs,
            ObjectStore store,
            Holds holds,
            TierSettings settings,
            InstantSource clock,
            WorkerRunner runner) {

        BlockingSql sql = runner.sql();
        SegmentTable segments = new SegmentTable(sql, store);
        TopicHolds topicHolds = new TopicHolds(session, holds);
        Rewriter rewriter = new Rewriter(segments, store, settings.coldAfter(), clock);
        Eraser eraser = new Eraser(sql, segments, rewriter, store, settings);
        Compactor compactor = new Compactor(sql, segments, rewriter, store, topicHolds, settings, clock);
        Worker tidier = new Tidier(sql, segments, rewriter, compactor, settings, clock);
        Collector collector = new Collector(sql, store, settings, clock);
        session.onCatalogChange(collector::noteCatalogChange);

        runner.start("offload", new Offloader(sql, segments, store, settings, clock));
        runner.start("retention", new Retention(sql, logs.stored(), topicHolds, settings, clock));
        // These two replace segments, so they take turns.
        runner.start("rewrite", () -> Boolean.logicalOr(eraser.step(), tidier.step()));
        runner.start("collect", collector);
        return new History(
                new TopicStatuses(session, logs, topicHolds),
                new KeyLookup(session, logs, store, clock),
                new Erasures(session, logs.stored()));
    }

    /** Logs a failure, and returns what a resource's status may say of it. */
    static String report(String what, Exception failure) {
        String cause =
                failure instanceof CellbusException known ? known.problem().getDetail() : Failures.rootMessage(failure);
        if (!Thread.currentThread().isInterrupted()) {
            LOG.warnf("%s failed, and will be retried: %s", what, cause);
            LOG.debug(what, failure);
        }
        return cause;
    }

    /** For the function {@code after}: null is never. */
    static @Nullable Long waitUntil(long millis, InstantSource clock) {
        return millis == Long.MAX_VALUE ? null : millis - clock.millis();
    }
}
