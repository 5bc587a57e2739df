package io.cellbus.platform.rest;

import com.google.protobuf.Message;
import io.cellbus.platform.Failures;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.util.function.Supplier;

/**
 * A response of server-sent events, each of which has one reply as its data. It begins with the first reply, so a
 * call that fails before that gets an ordinary error. For the request's context only.
 */
final class EventStream {
    static final String MEDIA_TYPE = "text/event-stream";

    /** Under the time after which proxies commonly close a silent connection. */
    private static final long HEARTBEAT_MILLIS = 15_000;

    private final Endpoint<?, ?> endpoint;
    private final Transport transport;
    private final HttpServerResponse response;
    private long heartbeat = -1;

    EventStream(Endpoint<?, ?> endpoint, Transport transport, HttpServerResponse response) {
        this.endpoint = endpoint;
        this.transport = transport;
        this.response = response;
    }

    Future<Void> send(Message reply) {
        return write(ProtoJson.expectedBytes(reply), () -> event("", ProtoJson.print(reply)));
    }

    /** The last event is "end" or "error", so a client can tell a stream that was cut. */
    void finish(AsyncResult<Void> outcome) {
        if (outcome.succeeded() || response.headWritten()) {
            Buffer last = outcome.succeeded()
                    ? event("event: end\n", Buffer.buffer("{}"))
                    : event(
                            "event: error\n",
                            ProtoJson.print(Failures.explain(outcome.cause()).problem()));
            write(last.length(), () -> last).onComplete(written -> response.end());
        }
        transport.vertx().cancelTimer(heartbeat);
    }

    private Future<Void> write(long bytes, Supplier<Buffer> event) {
        if (response.closed()) {
            return Future.failedFuture(Transport.clientGone());
        }
        return transport.send(endpoint, response, bytes, () -> {
            if (!response.headWritten()) {
                begin();
            }
            return response.write(event.get()).recover(closed -> Future.failedFuture(Transport.clientGone()));
        });
    }

    private void begin() {
        response.setChunked(true)
                .putHeader(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .putHeader("x-accel-buffering", "no");
        heartbeat = transport.vertx().setPeriodic(HEARTBEAT_MILLIS, due -> write(0, () -> Buffer.buffer(":\n\n")));
    }

    /** A line break would end the data. In JSON it can only be white space. */
    private static Buffer event(String name, Buffer json) {
        byte[] line = json.getBytes();
        for (int i = 0; i < line.length; i++) {
            if (line[i] == '\n' || line[i] == '\r') {
                line[i] = ' ';
            }
        }
        return Buffer.buffer(name + "data: ").appendBytes(line).appendString("\n\n");
    }
}
