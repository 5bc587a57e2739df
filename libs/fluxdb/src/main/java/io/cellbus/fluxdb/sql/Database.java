package io.cellbus.fluxdb.sql;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;

/** The logical database {@code messages}, reached over the PostgreSQL wire protocol. */
public final class Database {
    private final Vertx vertx;
    private final PgConnectOptions options;

    public Database(Vertx vertx, PgConnectOptions options) {
        this.vertx = vertx;
        this.options = new PgConnectOptions(options).setCachePreparedStatements(true);
    }

    /** Connections open on demand, on the event loop of whoever first needs them. */
    public Pool newPool(int size) {
        return PgBuilder.pool()
                .with(new PoolOptions().setMaxSize(size))
                .connectingTo(options)
                .using(vertx)
                .build();
    }

    /** Fails if the server would confirm commits that a power cut can undo. */
    public static Future<Void> requireDurable(Pool pool) {
        return pool.query("SELECT current_setting('fsync')").execute().map(rows -> {
            if (!"on".equals(rows.iterator().next().getString(0))) {
                throw new IllegalStateException("The database runs with fsync off, so it could lose acknowledged"
                        + " messages. Set fsync = on in its postgresql.conf.");
            }
            return null;
        });
    }

    /** Whether a failed statement is known to have changed nothing. After any other failure it may have committed. */
    public static boolean rolledBack(Throwable failure) {
        return failure instanceof PgException refusal && "ERROR".equals(refusal.getSeverity());
    }
}
