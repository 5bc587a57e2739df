package io.cellbus.streaming.runner;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.cellbus.api.HoldNames;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.relay.PubSubLink;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.streaming.catalog.SavedQuery;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The subscriptions that keep retention from what queries have yet to read. Any thread may call it. */
final class Holds {
    private static final long SWEEP_MILLIS = 10_000;
    private static final long RELEASE_MILLIS = 2000;
    private static final int CALLS_AT_ONCE = 8;

    private record Place(String topic, int partition) {}

    private final Session session;
    private final PubSubLink link;

    /** To be made on the session's context. */
    Holds(Session session, PubSubLink link) {
        this.session = session;
        this.link = link;
        session.every(SWEEP_MILLIS, this::sweep);
    }

    private static String nameOf(ResourceWorkers.Assignment query, String topic) {
        return HoldNames.of(topic, query.name(), query.id());
    }

    /** By their topics. */
    private static Map<String, String> holdsOf(SavedQuery query) {
        ResourceWorkers.Assignment owner = ResourceWorkers.Assignment.of(query.resource());
        return Maps.toMap(
                Lists.transform(query.plan().getSourcesList(), StreamSource::getTopic), topic -> nameOf(owner, topic));
    }

    private static Tuple keyOf(SavedQuery query) {
        return Tuple.of(query.resource().id())
                .addArrayOfString(holdsOf(query).values().toArray(String[]::new));
    }

    /** A hold is listed before it is made, and again after, in case a sweep came between. */
    Future<?> take(SavedQuery query) {
        String workspace = query.resource().workspace();
        Supplier<Future<?>> list = () -> query(
                "INSERT INTO streaming.hold SELECT $1, unnest($2::text[]), $3 ON CONFLICT DO NOTHING",
                keyOf(query).addString(workspace));
        return list.get()
                .compose(listed -> Futures.inLots(
                        holdsOf(query).entrySet(),
                        CALLS_AT_ONCE,
                        hold -> link.hold(workspace, hold.getValue(), hold.getKey())))
                .compose(held -> list.get());
    }

    /** Drops those of topics that the query no longer reads. */
    Future<?> dropOthers(SavedQuery query) {
        return drop("WHERE query = $1 AND name <> ALL ($2::text[])", keyOf(query));
    }

    /** Drops those of queries that are gone. */
    Future<?> sweep() {
        return drop("WHERE NOT EXISTS (SELECT FROM streaming.resource r WHERE r.id = query)", Tuple.tuple());
    }

    private Future<?> drop(String which, Tuple parameters) {
        return query("SELECT query, name, workspace FROM streaming.hold " + which, parameters)
                .compose(rows -> Futures.inLots(
                        rows,
                        CALLS_AT_ONCE,
                        row -> link.dropHold(row.getString(2), row.getString(1))
                                .compose(dropped -> query(
                                        "DELETE FROM streaming.hold WHERE query = $1 AND name = $2",
                                        Tuple.of(row.getLong(0), row.getString(1))))));
    }

    private Future<RowSet<Row>> query(String sql, Tuple parameters) {
        return Futures.on(session.context(), () -> session.query(sql, parameters));
    }

    Mover moverOf(ResourceWorkers.Assignment query) {
        return new Mover(query);
    }

    /** Moves one query's holds, one call after another. Its state is for the session's context. */
    final class Mover {
        private final ResourceWorkers.Assignment query;
        private final Map<Place, Long> moved = new HashMap<>();
        private List<TopicPosition> wanted = List.of();
        private Future<?> moving = Future.succeededFuture();
        private boolean scheduled;

        private Mover(ResourceWorkers.Assignment query) {
            this.query = query;
        }

        void release(List<TopicPosition> positions) {
            session.context().runOnContext(now -> {
                wanted = positions;
                schedule();
            });
        }

        /** Moves nothing more, and succeeds once no call is under way. */
        Future<?> halt() {
            return Futures.on(session.context(), () -> {
                wanted = List.of();
                return moving.otherwiseEmpty().onComplete(done -> moved.clear());
            });
        }

        Future<?> rewind(SavedQuery saved) {
            return halt().compose(halted -> Futures.inLots(
                    holdsOf(saved).values(), CALLS_AT_ONCE, hold -> link.rewind(query.workspace(), hold)));
        }

        private void schedule() {
            if (!scheduled && !wanted.isEmpty() && session.isLive()) {
                scheduled = true;
                session.context().owner().setTimer(RELEASE_MILLIS, due -> move());
            }
        }

        private void move() {
            List<TopicPosition> target = wanted;
            Map<Place, Long> floors = new HashMap<>();
            for (TopicPosition position : target) {
                for (int i = 0; i < position.getPartitionsCount(); i++) {
                    floors.merge(
                            new Place(position.getTopic(), i),
                            position.getPartitions(i).getOffset(),
                            Math::min);
                }
            }
            floors.entrySet().removeAll(moved.entrySet());
            moving = Futures.inLots(
                    floors.entrySet(),
                    CALLS_AT_ONCE,
                    floor -> link.release(
                                    query.workspace(),
                                    nameOf(query, floor.getKey().topic()),
                                    floor.getKey().partition(),
                                    floor.getValue())
                            .onSuccess(released -> moved.put(floor.getKey(), floor.getValue())));
            moving.onComplete(done -> {
                scheduled = false;
                if (!wanted.equals(target)
                        || (done.failed()
                                && Failures.explain(done.cause()).reason().retryable())) {
                    schedule();
                }
            });
        }
    }
}
