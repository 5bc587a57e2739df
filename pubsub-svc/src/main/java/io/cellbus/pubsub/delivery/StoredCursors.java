package io.cellbus.pubsub.delivery;

import com.google.common.collect.Lists;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.function.Consumer;

/** Subscriptions' progress as the database has it, which any replica can read. For the session's context only. */
record StoredCursors(Session session, Journal journal) {
    private static final int AT_ONCE = 32;

    record Found(long id, String name, List<Progress> partitions) {}

    /** Visits each subscription of a topic. Only a few are in memory at a time. */
    Future<Void> forEachOn(long topicId, int partitions, Consumer<Found> visitor) {
        return session.query(
                        "SELECT id, name, state FROM pubsub.resource WHERE parent = $1 AND kind = 'subscription' ORDER BY name",
                        Tuple.of(topicId))
                .compose(rows -> visit(Lists.newArrayList(rows), partitions, visitor));
    }

    private Future<Void> visit(List<Row> subscriptions, int partitions, Consumer<Found> visitor) {
        Future<Void> visited = Future.succeededFuture();
        for (List<Row> some : Lists.partition(subscriptions, AT_ONCE)) {
            visited = visited.compose(before -> Futures.all(
                            some.stream().map(row -> read(row, partitions)).toList())
                    .map(found -> {
                        found.forEach(visitor);
                        return null;
                    }));
        }
        return visited;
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
