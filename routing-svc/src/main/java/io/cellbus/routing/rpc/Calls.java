package io.cellbus.routing.rpc;

import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Replica;
import io.cellbus.routing.router.Routers;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.function.Function;

/** Runs calls as plain code, each on a virtual thread, with the state of the replica's session. */
@Singleton
final class Calls {
    private final Replica<Routers> replica;

    Calls(Replica<Routers> replica) {
        this.replica = replica;
    }

    <T> Future<T> run(Function<Routers, T> call) {
        return replica.run(routers -> Futures.blocking(() -> call.apply(routers)));
    }
}
