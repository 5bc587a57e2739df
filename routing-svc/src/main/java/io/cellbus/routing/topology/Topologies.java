package io.cellbus.routing.topology;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Lists;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Conflicts;
import io.cellbus.platform.resource.Statement;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The workspaces' topologies and cuts in the database, by the workspace's id. For threads that may wait. */
public final class Topologies {
    private record Cached(Topology topology, Lock loading, Lock changing) {}

    private final Session session;
    private final LoadingCache<Long, Cached> cache = CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofHours(1))
            .build(CacheLoader.from(() -> new Cached(new Topology(), new ReentrantLock(), new ReentrantLock(true))));

    public Topologies(Session session) {
        this.session = session;
    }

    /** With every change that was made before the call. */
    public Topology current(long workspace) {
        Cached cached = cache.getUnchecked(workspace);
        cached.loading().lock();
        try {
            load(workspace, cached.topology());
        } finally {
            cached.loading().unlock();
        }
        return cached.topology();
    }

    public Topology atLeast(long workspace, long version) {
        Topology known = cache.getUnchecked(workspace).topology();
        return known.version() >= version ? known : current(workspace);
    }

    private void load(long workspace, Topology topology) {
        List<Row> rows = query("""
                SELECT t.version, t.pruned, r.added, r.removed, r.binding, r.exchange, r.data
                FROM routing.topology t LEFT JOIN LATERAL (
                    SELECT * FROM routing.route WHERE workspace = $1 AND added > CASE WHEN t.pruned > $2 THEN 0 ELSE $2 END
                    UNION ALL
                    SELECT * FROM routing.route WHERE workspace = $1 AND removed > $2 AND added + 0 <= $2
                ) r ON true
                WHERE t.workspace = $1
                """, workspace, topology.version());
        if (!rows.isEmpty()) {
            List<Topology.Entry> entries = rows.stream()
                    .filter(row -> row.getLong("added") != null)
                    .map(row -> new Topology.Entry(
                            row.getLong("added"),
                            row.getLong("removed"),
                            row.getLong("binding"),
                            row.getLong("exchange"),
                            Frames.decode(
                                    StoredRoute.getDefaultInstance(),
                                    row.getBuffer("data").getBytes())))
                    .toList();
            topology.update(rows.getFirst().getLong("version"), rows.getFirst().getLong("pruned"), entries);
        }
    }

    /**
     * Runs a change, which is given the current topology and its version, and saves a {@link #change} from there. It
     * runs again if another replica got in between.
     */
    public <T> T edit(long workspace, BiFunction<Topology, Long, T> edit) {
        Lock changing = cache.getUnchecked(workspace).changing();
        changing.lock();
        try {
            return Conflicts.retrying(() -> {
                Topology topology = current(workspace);
                return edit.apply(topology, topology.version());
            });
        } finally {
            changing.unlock();
        }
    }

    /**
     * Makes the version after {@code seen}.
     *
     * @param binding the one whose route is removed, or 0 for all of the exchange's
     * @param added its new route, or the empty one
     */
    public static Statement change(
            long workspace, long seen, long exchange, long binding, StoredRoute added, List<Cut> cuts) {
        return new Statement(
                "SELECT routing.change(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                List.of(
                        workspace,
                        seen,
                        exchange,
                        binding,
                        added.toByteArray(),
                        array(cuts, Cut::exchange),
                        array(cuts, Cut::incarnation),
                        array(cuts, Cut::offset)));
    }

    private static String array(List<Cut> cuts, Function<Cut, Long> field) {
        return cuts.stream().map(field).map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    /** Oldest first. */
    public List<Cut> cutsAfter(long exchange, long version) {
        return query(
                        "SELECT version, incarnation, first_offset FROM routing.cut"
                                + " WHERE exchange = $1 AND version > $2 ORDER BY version",
                        exchange,
                        version)
                .stream()
                .map(row -> new Cut(exchange, row.getLong(0), row.getLong(1), row.getLong(2)))
                .toList();
    }

    /** The exchange needs no version before this one any more. */
    public void pass(long workspace, long exchange, long version) {
        query("SELECT routing.prune($1, $2, $3)", workspace, exchange, version);
    }

    private List<Row> query(String sql, Object... parameters) {
        return Lists.newArrayList(
                Futures.await(Futures.on(session.context(), () -> session.query(sql, Tuple.from(parameters)))));
    }
}
