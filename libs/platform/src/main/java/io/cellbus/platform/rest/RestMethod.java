package io.cellbus.platform.rest;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Gate;
import io.cellbus.platform.rpc.JsonReply;
import io.cellbus.platform.rpc.RestRequest;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.Objects;
import java.util.function.Supplier;

/** Serves one RPC over REST. One that streams its replies sends them as server-sent events. */
final class RestMethod<Q extends Message, R extends Message> implements Handler<RoutingContext> {
    private final Endpoint<Q, R> endpoint;

    private final HttpBinding binding;
    private final Transport transport;
    private final Gate gate;
    private final Transport.CallMeter meter;

    RestMethod(Endpoint<Q, R> endpoint, HttpBinding binding, Transport transport) {
        if (endpoint.serving() instanceof Endpoint.Streaming) {
            throw new IllegalStateException(
                    endpoint.rpc().path() + " streams both ways, so it cannot have an HTTP rule.");
        }
        this.endpoint = endpoint;
        this.binding = binding;
        this.transport = transport;
        this.gate = transport.gateFor(endpoint);
        this.meter = transport.meterFor(endpoint, "rest");
    }

    @Override
    public void handle(RoutingContext http) {
        long startNanos = System.nanoTime();
        HttpServerRequest request = http.request().pause();
        HttpServerResponse response = http.response();
        BodyReader reader = new BodyReader(
                transport.vertx(), transport.requestMemory(endpoint), request, endpoint.maxRequestBytes());
        Promise<Void> abandoned = Promise.promise();
        response.closeHandler(closed -> {
            if (!response.ended()) {
                reader.abort();
                abandoned.tryComplete();
            }
        });

        String workspace = Objects.requireNonNullElse(http.pathParam(Gate.WORKSPACE), "");
        Supplier<Future<Caller>> authorize =
                () -> Futures.here(gate.admit(request.getHeader(HttpHeaders.AUTHORIZATION), workspace));
        authorize
                .get()
                .compose(caller -> reader.read()
                        .compose(body -> serve(
                                new Call(caller, authorize, abandoned.future()),
                                new BoundRequest<>(endpoint.rpc().request(), binding, http, body),
                                reader,
                                response)))
                .onComplete(answered -> reader.release())
                .onSuccess(sent -> meter.record(startNanos, null))
                .onFailure(cause -> {
                    CellbusException failure = Failures.explain(cause);
                    meter.record(startNanos, failure);
                    abandoned.tryComplete();
                    RestRoutes.refuse(request, failure);
                });
    }

    private Future<Void> serve(Call call, RestRequest<Q> request, BodyReader reader, HttpServerResponse response) {
        if (endpoint.serving() instanceof Endpoint.ServerStreaming<Q, R> streaming) {
            Q message = request.message();
            EventStream events = new EventStream(endpoint, transport, response);
            return transport.stream(streaming, call, gate.workspaceOf(message), message, events::send)
                    .andThen(events::finish);
        }
        return Futures.here(answer(call, request, response))
                .onComplete(answered -> reader.release())
                .compose(reply -> send(reply, response));
    }

    private Future<JsonReply> answer(Call call, RestRequest<Q> request, HttpServerResponse response) {
        if (endpoint.rest() != null) {
            return endpoint.rest().handle(call, request);
        }
        return ((Endpoint.Unary<Q, R>) endpoint.serving())
                .handler()
                .handle(call, request.message())
                .map(reply -> new JsonReply(ProtoJson.expectedBytes(reply), () -> {
                    FieldDescriptor etag = reply.getDescriptorForType().findFieldByName(BoundRequest.ETAG);
                    if (etag != null) {
                        response.putHeader(HttpHeaders.ETAG, "\"" + reply.getField(etag) + "\"");
                    }
                    return ProtoJson.print(reply);
                }));
    }

    private Future<Void> send(JsonReply reply, HttpServerResponse response) {
        if (response.closed()) {
            return gone();
        }
        return transport.send(
                endpoint,
                response,
                reply.expectedBytes(),
                () -> response.putHeader(HttpHeaders.CONTENT_TYPE, RestRoutes.JSON)
                        .end(reply.render().get())
                        .recover(closed -> gone()));
    }

    private static Future<Void> gone() {
        return Future.failedFuture(Transport.clientGone());
    }
}
