package io.cellbus.pubsub.admission;

import io.cellbus.api.CellbusException;
import io.cellbus.api.v1.Quota;
import io.cellbus.api.v1.Stored;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Turns;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Supplier;

/** Holds one workspace to its quota on this replica. For the session's context only. */
final class WorkspaceMeter {
    private final Turns turns = new Turns();
    private final StoredBytes stored;
    private final PublishRate rate;

    WorkspaceMeter(Session session, long workspace) {
        this.stored = new StoredBytes(session, workspace);
        this.rate = new PublishRate(session, workspace);
    }

    <T> Future<T> admit(Quota quota, Leeway leeway, Load load, Supplier<Future<T>> append) {
        Promise<T> outcome = Promise.promise();
        turns.add(() -> stored.refreshFor(quota, leeway, load)
                .compose(fresh -> rate.refreshFor(quota))
                .map(fresh -> start(quota, leeway, load, append).onComplete(outcome))
                .onFailure(outcome::fail));
        return outcome.future();
    }

    private <T> Future<T> start(Quota quota, Leeway leeway, Load load, Supplier<Future<T>> append) {
        stored.requireRoom(quota, leeway, load);
        rate.spend(load, leeway);
        stored.begin(load);
        return Futures.attempt(append).onComplete(appended -> {
            // A client sends again all that it had queued behind a refused batch, and must not pay for that twice.
            boolean refused = appended.cause() instanceof CellbusException known && known.stored() == Stored.NO;
            stored.end(load, refused);
            if (refused) {
                rate.refund(load);
            }
        });
    }
}
