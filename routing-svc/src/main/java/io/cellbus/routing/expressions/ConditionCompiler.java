package io.cellbus.routing.expressions;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Expression;
import io.cellbus.sql.SqlConditions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import java.util.concurrent.Semaphore;

/** Compiles conditions on threads of its own, and remembers the latest. Thread-safe. */
@Singleton
public final class ConditionCompiler {
    private static final int THREADS = 2;
    private static final int MAX_WAITING = 1000;
    /** A tree takes some tens of times its text. */
    private static final int CACHED_CHARS = 512 * Limits.KIB;

    private final WorkerExecutor threads;
    private final Semaphore room = new Semaphore(MAX_WAITING);
    private final Cache<String, Expression> compiled = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHED_CHARS)
            .<String, Expression>weigher((sql, tree) -> Math.max(sql.length(), tree.getSerializedSize()))
            .build();

    ConditionCompiler(Vertx vertx) {
        this.threads = vertx.createSharedWorkerExecutor("cellbus-sql", THREADS);
    }

    /** Answers on the caller's context. A refusal starts with the name of the request's field that held the SQL. */
    public Future<Expression> compile(String field, String sql) {
        return compile(sql)
                .recover(failure -> Future.failedFuture(
                        failure instanceof CellbusException refusal && refusal.reason() == Reason.INVALID_ARGUMENT
                                ? refusal.at(field)
                                : failure));
    }

    Future<Expression> compile(String sql) {
        Expression known = compiled.getIfPresent(sql);
        if (known != null) {
            return Future.succeededFuture(known);
        }
        if (!room.tryAcquire()) {
            return Future.failedFuture(
                    Reason.OVERLOADED.because("Too many conditions are waiting to be compiled. Try again shortly."));
        }
        return threads.executeBlocking(() -> SqlConditions.compile(sql), false)
                .andThen(_ -> room.release())
                .onSuccess(tree -> compiled.put(sql, tree));
    }
}
