package io.cellbus.platform.rpc;

import io.cellbus.api.v1.Action;
import io.cellbus.platform.auth.Caller;
import io.vertx.core.Future;
import java.util.function.Supplier;

/**
 * One request of a caller who has the RPC's permission in the request's workspace. Checking the topic is left to
 * the handler.
 *
 * @param reauthorize gives the caller as of now, for a call that has waited; fails if the token is no longer good
 * @param abandoned succeeds if the call ends without its reply being sent, and otherwise never completes
 */
public record Call(Caller caller, Supplier<Future<Caller>> reauthorize, Future<Void> abandoned) {

    /** For a call that has waited: its token may since have lost the grant. */
    public Future<Void> requireStill(Action action, String topic) {
        return reauthorize.get().map(now -> {
            now.require(action, topic);
            return null;
        });
    }
}
