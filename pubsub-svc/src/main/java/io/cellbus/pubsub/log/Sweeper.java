package io.cellbus.pubsub.log;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import org.jboss.logging.Logger;

/**
 * Frees what deleted topics and subscriptions left behind, and objects whose upload was never committed. Every step
 * can be repeated, so all replicas run it and a crash loses nothing. For the session's context only.
 */
public final class Sweeper {
    private static final Logger LOG = Logger.getLogger(Sweeper.class);
    private static final int ROUNDS_PER_GRACE = 4;
    private static final int ROWS_AT_ONCE = 2000;

    private record Loose(UUID object, boolean referenced) {}

    private final Session session;
    private final ObjectStore store;
    private final long graceMillis;

    /** Purged a round after they are first found gone, by when no write to them is under way. */
    private Set<Long> goneTopics = Set.of();

    private int roundsToSearch;
    private boolean sweeping;

    /** An object is deleted no sooner than {@code grace} after its last reference goes. */
    public Sweeper(Session session, ObjectStore store, Duration grace) {
        this.graceMillis = grace.toMillis();
        this.session = session;
        this.store = store;
    }

    public void start() {
        session.onCatalogChange(() -> roundsToSearch = 2);
        session.every(Math.max(1, graceMillis / ROUNDS_PER_GRACE), () -> {
            if (!sweeping) {
                sweeping = true;
                purgeDeleted()
                        .compose(purged -> deleteLooseObjects())
                        .onFailure(failure ->
                                LOG.warnf("Clean-up failed, and will be retried: %s", Failures.rootMessage(failure)))
                        .onComplete(done -> sweeping = false);
            }
        });
    }

    private Future<?> purgeDeleted() {
        if (roundsToSearch == 0 && goneTopics.isEmpty()) {
            return Future.succeededFuture();
        }
        return purge(new ArrayDeque<>(goneTopics))
                .compose(purged -> session.query("""
                        WITH journals AS (
                            DELETE FROM pubsub.journal j WHERE NOT EXISTS (SELECT FROM pubsub.resource WHERE id = j.resource)
                        )
                        SELECT DISTINCT topic FROM pubsub.epoch WHERE NOT EXISTS (SELECT FROM pubsub.resource WHERE id = topic)
                        """, Tuple.tuple()))
                .onSuccess(rows -> {
                    goneTopics = new HashSet<>(LogTables.each(rows, row -> row.getLong(0)));
                    roundsToSearch = Math.max(0, roundsToSearch - 1);
                });
    }

    private Future<Void> purge(Queue<Long> topics) {
        Promise<Void> done = Promise.promise();
        purge(topics, done);
        return done.future();
    }

    private void purge(Queue<Long> topics, Promise<Void> done) {
        if (topics.isEmpty()) {
            done.complete();
            return;
        }
        session.query("SELECT pubsub.purge_topic($1, $2)", Tuple.of(topics.element(), ROWS_AT_ONCE))
                .onFailure(done::fail)
                .onSuccess(rows -> {
                    if (rows.iterator().next().getBoolean(0)) {
                        topics.remove();
                    }
                    purge(topics, done);
                });
    }

    /** Only its holder can make a batch refer to a registered object, so once that is gone the answer is final. */
    private Future<Void> deleteLooseObjects() {
        return session.query("""
                        SELECT object, EXISTS (SELECT FROM pubsub.batch b WHERE b.object = l.object)
                        FROM pubsub.loose_object l
                        WHERE since < now() - $2::bigint * interval '1 millisecond'
                          AND NOT EXISTS (SELECT FROM pubsub.loose_object r JOIN pubsub.holder h ON h.id = r.holder
                                          WHERE r.object = l.object)
                        LIMIT $1
                        """, Tuple.of(ROWS_AT_ONCE, graceMillis))
                .map(rows -> LogTables.each(rows, row -> new Loose(row.getUUID(0), row.getBoolean(1))))
                .compose(loose -> loose.isEmpty()
                        ? Future.succeededFuture()
                        : delete(loose).compose(deleted -> deleteLooseObjects()));
    }

    private Future<?> delete(List<Loose> loose) {
        return session.context()
                .executeBlocking(
                        () -> {
                            for (Loose each : loose) {
                                if (!each.referenced()) {
                                    store.delete(LogTables.objectName(each.object()));
                                }
                            }
                            return loose.stream().map(Loose::object).toArray(UUID[]::new);
                        },
                        false)
                .compose(objects -> session.query(
                        "DELETE FROM pubsub.loose_object WHERE object = ANY ($1) AND since < now() - $2::bigint * interval '1 millisecond'",
                        Tuple.tuple().addArrayOfUUID(objects).addLong(graceMillis)));
    }
}
