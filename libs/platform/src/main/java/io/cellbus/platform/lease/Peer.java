package io.cellbus.platform.lease;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.client.transport.AppendChannel;
import io.cellbus.client.transport.Call;
import io.cellbus.client.transport.Connection;
import io.cellbus.client.transport.Endpoint;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Another replica, called with this session's own credential. For the session's context only. */
public final class Peer {
    private static final Duration TIMEOUT = Limits.WAIT.plusSeconds(30);

    private final Connection connection;
    private final Map<String, AppendChannel> channelsByWorkspace = new HashMap<>();

    Peer(Session session, String url) {
        this.connection = new Connection(
                session.context(),
                new Endpoint(
                        URI.create(url), session::secret, session.settings().trust(), Map.of()));
    }

    public <Q extends Message, R extends Message> Future<R> call(Rpc<Q, R> rpc, Q request) {
        return connection.call(rpc, request, TIMEOUT).recover(Peer::asOwnFailure);
    }

    /** A call that is cancelled when {@code abandoned} succeeds, which may happen on any thread. */
    public <Q extends Message, R extends Message> Future<R> call(Rpc<Q, R> rpc, Q request, Future<Void> abandoned) {
        Promise<R> result = Promise.promise();
        Call<Q, R> call = connection.start(rpc, request, TIMEOUT, result);
        Futures.here(abandoned).onSuccess(gone -> {
            if (result.tryFail(Transport.clientGone())) {
                call.cancel();
            }
        });
        return result.future().recover(Peer::asOwnFailure);
    }

    /** Appends reach the peer in the order of the calls. */
    public Future<AppendResult> append(String workspace, BatchAppend.Builder append) {
        return channelsByWorkspace
                .computeIfAbsent(workspace, name -> new AppendChannel(connection, name))
                .append(append)
                .recover(Peer::asOwnFailure);
    }

    void close() {
        connection.close();
    }

    /** Trouble between replicas is not the caller's fault, and passes. */
    private static <T> Future<T> asOwnFailure(Throwable failure) {
        if (failure instanceof CellbusException known && Failures.isOfTheLink(known)) {
            return Future.failedFuture(Reason.UNAVAILABLE
                    .because("The replica that owns this did not answer. " + known.getMessage())
                    .withStored(known.stored()));
        }
        return Future.failedFuture(failure);
    }
}
