package io.cellbus.client;

import com.google.protobuf.Message;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.client.transport.Call;
import io.cellbus.client.transport.Connection;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call that is safe to repeat, repeated through an outage. */
final class RetriedCall<Q extends Message, R extends Message> {
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(30);

    private final Connection connection;
    private final Rpc<Q, R> rpc;
    private final Q request;
    private final Duration patience;
    private final long startNanos = System.nanoTime();
    private final Backoff backoff = new Backoff();
    private final CompletableFuture<R> result = new CompletableFuture<>();
    private @Nullable Call<Q, R> attempt;

    /** Any thread may start one. No attempt begins after {@code patience}. */
    RetriedCall(Connection connection, Rpc<Q, R> rpc, Q request, Duration patience) {
        this.connection = connection;
        this.rpc = rpc;
        this.request = request;
        this.patience = patience;
        connection.context().runOnContext(now -> attempt());
    }

    CompletableFuture<R> result() {
        return result;
    }

    /** Any thread may give the call up. */
    void abandon(Throwable why) {
        if (result.completeExceptionally(why)) {
            connection.context().runOnContext(now -> {
                if (attempt != null) {
                    attempt.cancel();
                }
            });
        }
    }

    private void attempt() {
        if (!result.isDone()) {
            Promise<R> reply = Promise.promise();
            attempt = connection.start(rpc, request, ATTEMPT_TIMEOUT, reply);
            reply.future().onComplete(result::complete, this::failed);
        }
    }

    private void failed(Throwable failure) {
        boolean inTime = Duration.ofNanos(System.nanoTime() - startNanos).compareTo(patience) < 0;
        if (inTime && Blocking.asFailure(failure).reason().retryable()) {
            connection.context().owner().setTimer(backoff.next().toMillis(), id -> attempt());
        } else {
            result.completeExceptionally(failure);
        }
    }
}
