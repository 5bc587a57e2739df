package io.cellbus.platform.lease;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Failures;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.auth.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One stretch of a replica's life in which its memory and the database agree. Leases belong to the session, so one
 * heartbeat renews them all, and every write checks the session's id inside its own transaction. When a write fails
 * or the heartbeat stops, nothing is repaired: the session ends, with all state built on it, and a new one reloads
 * what it needs. For its context only.
 */
public final class Session {
    public static final String SECRET_PREFIX = "cbr_";

    /** Also for commits: a connection can be lost in silence while the heartbeat's lives on. */
    public static final long QUERY_TIMEOUT_SECONDS = 30;

    private static final int READ_CONNECTIONS = 6;
    private static final long MAX_BEAT_MILLIS = 500;

    private final long id = RandomIds.next();
    private final String secret = Secrets.generate(SECRET_PREFIX);
    private final Context context;
    private final Database database;
    private final ReplicaSettings settings;
    private final List<Pool> pools = new ArrayList<>();
    private final Pool reads;
    private final Pool beats;
    private final Promise<CellbusException> ended = Promise.promise();
    private final List<Runnable> catalogListeners = new ArrayList<>();
    private final List<Consumer<Set<Long>>> holderListeners = new ArrayList<>();
    private long validUntilNanos;
    private long catalogVersion = -1;
    private boolean beating;

    Session(Context context, Database database, ReplicaSettings settings) {
        this.context = context;
        this.database = database;
        this.settings = settings;
        this.reads = newPool(READ_CONNECTIONS);
        this.beats = newPool(1);
    }

    /** A holder at this replica's own address can only be its earlier self, so that one need not be waited for. */
    Future<Void> start() {
        validUntilNanos = System.nanoTime() + settings.leaseTime().toNanos();
        String register = sql("""
                WITH earlier AS (DELETE FROM $schema.holder WHERE url = $2)
                INSERT INTO $schema.holder VALUES ($1, $2, $3, pg_postmaster_start_time(),
                                                   clock_timestamp() + $4::bigint * interval '1 millisecond')
                """);
        Tuple holder = Tuple.of(
                id,
                settings.url().toString(),
                Secrets.hash(secret),
                settings.leaseTime().toMillis());
        every(Math.min(MAX_BEAT_MILLIS, settings.leaseTime().toMillis() / 4), this::beat);
        beating = true;
        Promise<Void> started = Promise.promise();
        onEnd(started::tryFail);
        Database.requireUsable(beats)
                .compose(durable -> beats.preparedQuery(register).execute(holder))
                .onFailure(failure -> {
                    started.tryFail(failure);
                    end(failure);
                })
                .onSuccess(registered -> {
                    beating = false;
                    started.tryComplete();
                });
        return started.future();
    }

    /** Frees the leases at once, for a clean shutdown. */
    Future<?> leave() {
        return beats.preparedQuery(sql("DELETE FROM $schema.holder WHERE id = $1"))
                .execute(Tuple.of(id))
                .timeout(2, TimeUnit.SECONDS)
                .otherwiseEmpty()
                .onComplete(left -> end(Reason.UNAVAILABLE.because("The server is stopping. Try again shortly.")));
    }

    private void beat() {
        if (!isLive() || beating) {
            return;
        }
        beating = true;
        long sentNanos = System.nanoTime();
        beats.preparedQuery(sql("""
                        UPDATE $schema.holder SET expires = clock_timestamp() + $2::bigint * interval '1 millisecond'
                        WHERE id = $1 AND database_started = pg_postmaster_start_time()
                        RETURNING (SELECT version FROM $schema.catalog),
                                  ARRAY(SELECT h.id FROM $schema.holder h WHERE $schema.is_alive(h))
                        """))
                .execute(Tuple.of(id, settings.leaseTime().toMillis()))
                .onFailure(this::end)
                .onSuccess(rows -> {
                    beating = false;
                    if (rows.size() == 0) {
                        end(lost());
                    } else {
                        validUntilNanos = sentNanos + settings.leaseTime().toNanos();
                        observe(rows.iterator().next());
                    }
                });
    }

    private void observe(Row beat) {
        Set<Long> alive = Set.of(beat.getArrayOfLongs(1));
        holderListeners.forEach(listener -> listener.accept(alive));
        if (beat.getLong(0) != catalogVersion) {
            catalogVersion = beat.getLong(0);
            catalogListeners.forEach(Runnable::run);
        }
    }

    /** Whether memory may still be trusted. After a long pause this ends the session before it serves anything. */
    public boolean isLive() {
        if (!ended.future().isComplete() && System.nanoTime() - validUntilNanos > 0) {
            end(lost());
        }
        return !ended.future().isComplete();
    }

    private static CellbusException lost() {
        return Reason.UNAVAILABLE.because("This replica could not renew its leases in time. Try again shortly.");
    }

    public void end(Throwable cause) {
        if (ended.tryComplete(Failures.ofRead(cause))) {
            pools.forEach(Pool::close);
        }
    }

    /** The listener gets the error for calls that the end caught before they stored anything. */
    public void onEnd(Consumer<CellbusException> listener) {
        ended.future().onSuccess(listener::accept);
    }

    /** Runs within a heartbeat of any replica changing or deleting a resource. */
    public void onCatalogChange(Runnable listener) {
        catalogListeners.add(listener);
    }

    void onLiveHolders(Consumer<Set<Long>> listener) {
        holderListeners.add(listener);
    }

    /** Repeats a task until the session ends. */
    public void every(long millis, Runnable task) {
        long timer = context.owner().setPeriodic(millis, tick -> task.run());
        onEnd(cause -> context.owner().cancelTimer(timer));
    }

    /** Runs a statement whose failure leaves no doubt about this session's memory. */
    public Future<RowSet<Row>> query(String sql, Tuple parameters) {
        return reads.preparedQuery(sql)
                .execute(parameters)
                .timeout(QUERY_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .recover(failure -> Future.failedFuture(Failures.ofRead(failure)));
    }

    /** Connections of one's own, closed with the session. */
    public Pool newPool(int size) {
        Pool pool = database.newPool(size);
        pools.add(pool);
        return pool;
    }

    /** Puts the service's schema where the text says {@code $schema}. */
    public String sql(String text) {
        return text.replace("$schema", settings.schema());
    }

    public long id() {
        return id;
    }

    public Duration leaseTime() {
        return settings.leaseTime();
    }

    public Context context() {
        return context;
    }

    String secret() {
        return secret;
    }

    ReplicaSettings settings() {
        return settings;
    }
}
