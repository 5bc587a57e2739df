package io.cellbus.pubsub.delivery;

import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Subscriptions' progress as the database has it, which any replica can read. For the session's context only. */
record StoredCursors(Session session, Journal journal) {
    private static final int AT_ONCE = 32;

    record Found(long id, String name, List<Progress> partitions) {}

    /** Visits each subscription of a topic. Only a few are in memory at a time. */
    Future<Void> forEachOn(long topicId, int partitions, Consumer<Found> visitor) {
        return visit("parent = $1 AND kind IN ('subscription', 'branch')", topicId, partitions, found -> {
            visitor.accept(found);
            return Future.succeededFuture();
        });
    }

    /** Visits each subscription that has redriven dead letters whose copies lie in a topic. */
    Future<Void> forEachRedrivingFrom(long topicId, Function<Found, Future<?>> visitor) {
        return visit(
                "id IN (SELECT subscription FROM pubsub.dead_letter WHERE copy_topic = $1 AND redrive IS NOT NULL)",
                topicId,
                0,
                visitor);
    }

    private Future<Void> visit(String condition, long topicId, int partitions, Function<Found, Future<?>> visitor) {
        return session.query("""
                        SELECT id, coalesce((SELECT name FROM pubsub.resource WHERE id = r.pattern), name), state
                        FROM pubsub.resource r WHERE
                        """ + condition, Tuple.of(topicId))
                .compose(rows -> Futures.inLots(
                        rows,
                        AT_ONCE,
                        row -> read(row, partitions)
                                .compose(found -> visitor.apply(found).mapEmpty())));
    }

    private Future<Found> read(Row subscription, int partitions) {
        long id = subscription.getLong(0);
        return journal.read(new LeaseKey(id, 0))
                .map(history -> new Found(
                        id,
                        subscription.getString(1),
                        StoredProgress.of(id, subscription.getBuffer(2).getBytes(), history.entries(), partitions)));
    }
}
