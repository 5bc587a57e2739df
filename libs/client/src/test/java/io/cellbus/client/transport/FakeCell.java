package io.cellbus.client.transport;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.grpc.FrameReader;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.grpc.Trailers;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A gRPC server on loopback whose answers each test scripts. */
public final class FakeCell implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final Map<String, Consumer<HttpServerRequest>> routes = new ConcurrentHashMap<>();
    private final int port;

    public FakeCell() {
        this(new HttpServerOptions());
    }

    public FakeCell(HttpServerOptions options) {
        options.setInitialSettings(new Http2Settings().setInitialWindowSize(Limits.MIB));
        port = await(vertx.createHttpServer(options)
                        .requestHandler(request -> routes.get(request.path()).accept(request))
                        .listen(0, "127.0.0.1"))
                .actualPort();
    }

    public static <T> T await(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** The script runs for each request message. A stream ends when the client ends its side. */
    public <Q extends Message, R extends Message> void on(Rpc<Q, R> rpc, BiConsumer<Q, Exchange<R>> script) {
        routes.put(rpc.path(), request -> {
            Exchange<R> exchange = new Exchange<>(request, rpc.method().isServerStreaming());
            FrameReader frames = new FrameReader(
                    Limits.REQUEST_BYTES,
                    size -> {},
                    body -> script.accept(Frames.decode(rpc.request(), body), exchange));
            request.handler(frames::read).exceptionHandler(gone -> {});
            if (exchange.streaming()) {
                request.endHandler(end -> exchange.end());
            }
        });
    }

    @Override
    public void close() {
        await(vertx.close());
    }

    /** The server's side of one call. */
    public record Exchange<R extends Message>(HttpServerRequest request, boolean streaming) {
        public void reply(R reply) {
            request.response().write(Frames.encode(reply));
            if (!streaming) {
                end();
            }
        }

        public void fail(CellbusException failure) {
            Trailers.writeFailure(
                    request.response().headWritten()
                            ? request.response().trailers()
                            : request.response().headers(),
                    failure);
            request.response().end();
        }

        public void dropConnection() {
            request.connection().close();
        }

        void end() {
            if (!request.response().ended()) {
                Trailers.writeSuccess(request.response().trailers());
                request.response().end();
            }
        }
    }
}
