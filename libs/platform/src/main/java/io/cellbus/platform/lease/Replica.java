package io.cellbus.platform.lease;

import io.cellbus.api.Reason;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link Session} going, and with it a service's leased state {@code S}, which is built anew for each session.
 * That state lives on one event loop and needs no locks. The methods here may be called from any thread.
 */
public final class Replica<S> {
    private static final Logger LOG = Logger.getLogger(Replica.class);
    private static final long RETRY_MILLIS = 250;

    private record Running<S>(Session session, S state) {}

    private final Context context;
    private final Database database;
    private final ReplicaSettings settings;
    private final Function<Session, S> newState;
    private volatile @Nullable Running<S> running;
    private boolean stopping;

    public Replica(Vertx vertx, Database database, ReplicaSettings settings, Function<Session, S> newState) {
        this.context = ((VertxInternal) vertx).createEventLoopContext();
        this.database = database;
        this.settings = settings;
        this.newState = newState;
    }

    /** Fails if the first session cannot start; later ones are retried for ever. */
    public Future<Void> start() {
        return onContext(this::startSession);
    }

    public Future<Void> stop() {
        return onContext(() -> {
            stopping = true;
            Running<S> last = running;
            return last == null
                    ? Future.succeededFuture()
                    : last.session().leave().mapEmpty();
        });
    }

    public boolean isReady() {
        return running != null;
    }

    /** Runs work on the state's event loop, in the order of the calls, and answers on the caller's context. */
    public <T> Future<T> run(Function<S, Future<T>> work) {
        return onContext(() -> work.apply(current().state()));
    }

    /** Runs work that may wait, on a virtual thread, with the state of the current session. */
    public <T> Future<T> runBlocking(Function<S, T> work) {
        return run(state -> Futures.blocking(() -> work.apply(state)));
    }

    /** As {@link Session#query}. */
    public Future<RowSet<Row>> query(String sql, Tuple parameters) {
        return onContext(() -> current().session().query(sql, parameters));
    }

    /** Whether the secret is that of a session of this service. */
    public Future<Boolean> knowsSecret(String secret) {
        return query(
                        "SELECT FROM " + settings.schema() + ".holder WHERE secret_hash = $1",
                        Tuple.of(Secrets.hash(secret)))
                .map(rows -> rows.rowCount() > 0);
    }

    private Running<S> current() {
        Running<S> now = running;
        if (now == null || !now.session().isLive()) {
            throw Reason.UNAVAILABLE.because("The server cannot reach its database. Try again shortly.");
        }
        return now;
    }

    private Future<Void> startSession() {
        Session session = new Session(context, database, settings);
        return session.start().map(started -> {
            running = new Running<>(session, newState.apply(session));
            session.onEnd(cause -> {
                running = null;
                if (!stopping) {
                    LOG.warnf("Dropped all leases, and will rejoin: %s", cause.getMessage());
                    context.runOnContext(now -> rejoin());
                }
            });
            return null;
        });
    }

    private void rejoin() {
        if (!stopping) {
            startSession()
                    .onSuccess(started -> LOG.info("Rejoined."))
                    .onFailure(failure -> context.owner().setTimer(RETRY_MILLIS, again -> rejoin()));
        }
    }

    private <T> Future<T> onContext(Supplier<Future<T>> work) {
        Promise<T> result = Promise.promise();
        Future<T> answer = Futures.here(result.future());
        context.runOnContext(now -> Futures.attempt(work).onComplete(result));
        return answer;
    }
}
