package io.cellbus.client.transport;

import com.google.common.base.Throwables;
import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Rpc;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 connection to a cell, made on the first call and again after it breaks. It retries nothing. Every
 * callback runs on the context, and every failure is a {@link CellbusException}.
 */
public final class Connection {
    private static final Duration SILENCE = Duration.ofSeconds(10);
    private static final int PINGS_PER_SILENCE = 4;
    private static final int PING_BYTES = 8;
    private static final int STREAM_WINDOW_BYTES = 32 * Limits.MIB;
    private static final int CONNECTION_WINDOW_BYTES = 128 * Limits.MIB;
    private static final int FRAME_BYTES = 256 * Limits.KIB;

    private final Context context;
    private final Endpoint endpoint;
    private final long silenceMillis;
    private final HttpClientOptions options;
    private final Set<Call<?, ?>> calls = new HashSet<>();
    private @Nullable HttpClient client;
    private int liveSockets;
    private boolean closed;

    public Connection(Context context, Endpoint endpoint) {
        this(context, endpoint, SILENCE);
    }

    /** A peer that sends nothing for {@code silence}, although it is pinged, counts as dead. */
    Connection(Context context, Endpoint endpoint, Duration silence) {
        this.context = context;
        this.endpoint = endpoint;
        this.silenceMillis = silence.toMillis();
        this.options = new HttpClientOptions()
                .setDefaultHost(endpoint.url().getHost())
                .setDefaultPort(endpoint.port())
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setSsl(endpoint.secure())
                .setUseAlpn(endpoint.secure())
                .setAlpnVersions(List.of(HttpVersion.HTTP_2))
                .setVerifyHost(true)
                .setTcpNoDelay(true)
                .setConnectTimeout((int) silenceMillis)
                .setReadIdleTimeout((int) silence.toSeconds())
                .setHttp2ConnectionWindowSize(CONNECTION_WINDOW_BYTES)
                .setInitialSettings(new Http2Settings()
                        .setPushEnabled(false)
                        .setInitialWindowSize(STREAM_WINDOW_BYTES)
                        .setMaxFrameSize(FRAME_BYTES));
        if (endpoint.trustedCertificates() != null) {
            options.setTrustOptions(trust(context.owner(), endpoint.trustedCertificates()));
        }
    }

    private static PemTrustOptions trust(Vertx vertx, Path file) {
        try {
            PemTrustOptions trust = new PemTrustOptions().addCertValue(Buffer.buffer(Files.readAllBytes(file)));
            // Parsed now, or a bad file would look like a cell that is down.
            trust.loadKeyStore(vertx);
            return trust;
        } catch (IOException e) {
            throw Reason.INVALID_ARGUMENT.because("Cannot read the certificates to trust: " + e, e);
        } catch (Exception e) {
            throw Reason.INVALID_ARGUMENT.because(file + " holds no PEM certificate: " + e.getMessage(), e);
        }
    }

    public Context context() {
        return context;
    }

    /** Makes a unary call. Any thread may. */
    public <Q extends Message, R extends Message> Future<R> call(Rpc<Q, R> rpc, Q request, Duration timeout) {
        Promise<R> result = Promise.promise();
        onContext(() -> start(rpc, request, timeout, result));
        return result.future();
    }

    /** Makes a unary call that can be cancelled. Only on the context. */
    public <Q extends Message, R extends Message> Call<Q, R> start(
            Rpc<Q, R> rpc, Q request, Duration timeout, Promise<R> result) {
        Call<Q, R> call = open(rpc, result::tryComplete, result::tryFail);
        call.send(request);
        long timer = context.owner()
                .setTimer(
                        Math.max(1, timeout.toMillis()),
                        id -> call.abort(Reason.UNAVAILABLE.because(
                                endpoint.url() + " did not answer within " + timeout.toMillis() + " ms.")));
        result.future().onComplete(outcome -> context.owner().cancelTimer(timer));
        return call;
    }

    /**
     * Opens a bidirectional stream. Only on the context. {@code onEnd} runs once, never before this returns; a
     * stream that the server ends without an error ends as UNAVAILABLE.
     */
    public <Q extends Message, R extends Message> Call<Q, R> open(
            Rpc<Q, R> rpc, Consumer<R> onReply, Consumer<CellbusException> onEnd) {
        Call<Q, R> call = new Call<>(rpc, endpoint, onReply, onEnd, calls::remove);
        calls.add(call);
        Future<HttpClientRequest> request = request(rpc, call);
        if (request.failed()) {
            context.runOnContext(later -> call.abort(notSent(request.cause())));
        } else {
            request.onComplete(call::attach, failure -> call.abort(notSent(failure)));
        }
        return call;
    }

    private Future<HttpClientRequest> request(Rpc<?, ?> rpc, Call<?, ?> call) {
        if (closed) {
            return Future.failedFuture(closedFailure());
        }
        RequestOptions request = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setURI(rpc.path())
                .setConnectTimeout(silenceMillis)
                .putHeader("content-type", Frames.CONTENT_TYPE)
                .putHeader("te", "trailers");
        try {
            endpoint.headers().forEach(request::putHeader);
            request.putHeader("authorization", "Bearer " + call.takeToken());
        } catch (RuntimeException e) {
            // Not the cause's text, which may quote the token.
            return Future.failedFuture(Reason.UNAUTHENTICATED.because(
                    "The token is unavailable, or has a character that a header cannot carry: "
                            + e.getClass().getSimpleName() + "."));
        }
        HttpClient used = client();
        return used.request(request).onFailure(failure -> {
            // A peer that accepted the socket and never spoke would hold the pool's one place for good.
            if (failure instanceof TimeoutException && liveSockets == 0 && used.equals(client)) {
                client = null;
                used.close();
            }
        });
    }

    private HttpClient client() {
        if (client == null) {
            client = context.owner()
                    .httpClientBuilder()
                    .with(options)
                    .withConnectHandler(this::keepPinging)
                    .build();
        }
        return client;
    }

    /** The answers keep the read timeout from closing a healthy connection. */
    private void keepPinging(HttpConnection socket) {
        liveSockets++;
        long timer = context.owner()
                .setPeriodic(silenceMillis / PINGS_PER_SILENCE, id -> socket.ping(Buffer.buffer(new byte[PING_BYTES])));
        // Each call reports the failure itself.
        socket.exceptionHandler(failure -> {});
        socket.closeHandler(gone -> {
            liveSockets--;
            context.owner().cancelTimer(timer);
        });
    }

    private CellbusException notSent(Throwable failure) {
        if (failure instanceof CellbusException known) {
            return known;
        }
        Throwable root = Throwables.getRootCause(failure);
        String cause = Objects.requireNonNullElse(root.getMessage(), root.toString());
        if (Throwables.getCausalChain(failure).stream().anyMatch(CertificateException.class::isInstance)) {
            return Reason.UNAUTHENTICATED.because(
                    "The certificate of " + endpoint.url() + " failed verification (" + cause
                            + "). Trust the cell's certificate, and use a host name that it lists.",
                    failure);
        }
        return Reason.UNAVAILABLE.because("Cannot reach " + endpoint.url() + ": " + cause, failure);
    }

    private static CellbusException closedFailure() {
        return Reason.CLOSED.because("The connection to the cell is closed.");
    }

    /** Fails the open calls with CLOSED. Any thread may call it. */
    public Future<Void> close() {
        Promise<Void> done = Promise.promise();
        onContext(() -> {
            closed = true;
            List.copyOf(calls).forEach(call -> call.abort(closedFailure()));
            if (client != null) {
                // Not awaited: a frozen peer would never take the goodbye.
                client.close();
                client = null;
            }
            done.complete();
        });
        return done.future();
    }

    private void onContext(Runnable task) {
        if (Context.isOnEventLoopThread() && context.equals(Vertx.currentContext())) {
            task.run();
        } else {
            context.runOnContext(now -> task.run());
        }
    }
}
