package io.cellbus.fluxdb.sql;

import com.google.common.base.Throwables;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.sql.SQLException;

/** The logical database {@code messages}, reached over the PostgreSQL wire protocol. */
public final class Database {
    /** This schema exists from the start of a restore until its end. */
    public static final String RESTORE_SCHEMA = "cellbus_restore";

    public static final String UNFINISHED_RESTORE =
            "A restore into this database has not finished. Wait for it, or run it again.";

    private static final String FOREIGN_KEY_VIOLATION = "23503";
    private static final String UNIQUE_VIOLATION = "23505";
    private static final String SERIALIZATION_FAILURE = "40001";
    private static final String DEADLOCK = "40P01";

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

    /** Fails if the server would confirm commits that a power cut can undo, or holds part of a restore. */
    public static Future<Void> requireUsable(Pool pool) {
        return pool.preparedQuery("SELECT current_setting('fsync'), to_regnamespace($1) IS NOT NULL")
                .execute(Tuple.of(RESTORE_SCHEMA))
                .map(rows -> {
                    Row found = rows.iterator().next();
                    if (found.getBoolean(1)) {
                        throw new IllegalStateException(UNFINISHED_RESTORE);
                    }
                    if (!"on".equals(found.getString(0))) {
                        throw new IllegalStateException(
                                "The database runs with fsync off, so it could lose acknowledged"
                                        + " messages. Set fsync = on in its postgresql.conf.");
                    }
                    return null;
                });
    }

    /** Whether a failed statement is known to have changed nothing. After any other failure it may have committed. */
    public static boolean rolledBack(Throwable failure) {
        return failure instanceof PgException refusal && "ERROR".equals(refusal.getSeverity());
    }

    /** Whether a statement failed because a row that it refers to is gone. */
    public static boolean lacksParent(Throwable failure) {
        return violates(failure, FOREIGN_KEY_VIOLATION);
    }

    /** Whether a statement failed because another row has its key. */
    public static boolean isDuplicate(Throwable failure) {
        return violates(failure, UNIQUE_VIOLATION);
    }

    /** Whether a statement failed because another got in its way, so that it may be tried again. */
    public static boolean isConflict(Throwable failure) {
        return violates(failure, SERIALIZATION_FAILURE) || violates(failure, DEADLOCK);
    }

    private static boolean violates(Throwable failure, String sqlState) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> (cause instanceof PgException refusal && sqlState.equals(refusal.getSqlState()))
                        || (cause instanceof SQLException translated && sqlState.equals(translated.getSQLState())));
    }
}
