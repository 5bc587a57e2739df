package io.cellbus.platform.rpc;

import io.cellbus.api.Reason;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Caller;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The replies to one request, over gRPC or as server-sent events. It ends when the caller leaves, or the token expires,
 * is revoked or loses a grant. Any thread may call it.
 */
public final class ServerStream<R> {
    private static final long CHECK_MILLIS = 1000;

    private final Context context;
    private final Call call;
    private final Function<R, Future<Void>> write;
    private final Promise<Void> outcome = Promise.promise();
    private Promise<Void> sending = Promise.promise();

    ServerStream(Context context, Call call, Function<R, Future<Void>> write) {
        this.context = context;
        this.call = call;
        this.write = write;
    }

    /** Succeeds once the reply has left, and fails if it never will. The sender waits for that before the next. */
    public Future<Void> send(R reply) {
        return Futures.on(context, () -> {
            Promise<Void> sent = Promise.promise();
            sending = sent;
            requireStillAllowed()
                    .compose(allowed -> outcome.future().isComplete()
                            ? Future.failedFuture(Transport.clientGone())
                            : write.apply(reply))
                    .onComplete(sent::tryComplete, sent::tryFail);
            return sent.future();
        });
    }

    /** Succeeds when the stream has ended, for any reason. */
    public Future<Void> ended() {
        return outcome.future().otherwiseEmpty();
    }

    /** On the context. */
    Future<Void> run(Supplier<Future<Void>> sender) {
        long timer = context.owner()
                .setPeriodic(CHECK_MILLIS, due -> requireStillAllowed().onFailure(outcome::tryFail));
        call.abandoned().onSuccess(gone -> outcome.tryFail(Transport.clientGone()));
        Futures.here(Futures.attempt(sender)).onComplete(outcome::tryComplete, outcome::tryFail);
        return outcome.future().andThen(over -> {
            context.owner().cancelTimer(timer);
            sending.tryFail(Transport.clientGone());
        });
    }

    private Future<Caller> requireStillAllowed() {
        return call.reauthorize().get().map(now -> {
            if (!now.grants().include(call.caller().grants())) {
                throw Reason.PERMISSION_DENIED.because("The token has lost a grant since the call began. Call again.");
            }
            return now;
        });
    }
}
