package io.cellbus.platform.worker;

import com.google.common.collect.Lists;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session's database for threads that may wait. It has its own connections, so it holds up no call. */
public final class BlockingSql {
    private static final long TIMEOUT_MINUTES = 10;

    private final Session session;
    private final Pool pool;

    /** To be made on the session's context. */
    public BlockingSql(Session session, int connections) {
        this.session = session;
        this.pool = session.newPool(connections);
    }

    public List<Row> query(String sql, @Nullable Object... parameters) {
        return query(sql, Tuple.from(parameters));
    }

    public List<Row> query(String sql, Tuple parameters) {
        return Lists.newArrayList(
                Futures.await(pool.preparedQuery(sql).execute(parameters).timeout(TIMEOUT_MINUTES, TimeUnit.MINUTES)));
    }

    public Row one(String sql, @Nullable Object... parameters) {
        return query(sql, parameters).getFirst();
    }

    /** Runs a call on the session's context, where its state lives, and waits for the answer. */
    public <T> T onSession(Supplier<Future<T>> call) {
        return Futures.await(Futures.on(session.context(), call));
    }

    /** What fenced statements are given. */
    public long sessionId() {
        return session.id();
    }
}
