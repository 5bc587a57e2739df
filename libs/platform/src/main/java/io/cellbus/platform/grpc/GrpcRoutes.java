package io.cellbus.platform.grpc;

import com.google.protobuf.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Trailers;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Gate;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the gRPC requests of the HTTP port, and passes all others on. */
public final class GrpcRoutes implements Handler<RoutingContext> {
    private final Map<String, Method<?, ?>> methods = new HashMap<>();

    record Method<Q extends Message, R extends Message>(
            Endpoint<Q, R> endpoint, Gate gate, Transport.CallMeter meter, Transport transport) {

        void serve(HttpServerRequest request) {
            new GrpcExchange<>(this, request).start();
        }
    }

    public GrpcRoutes(List<Endpoint<?, ?>> endpoints, Transport transport) {
        endpoints.forEach(endpoint -> add(endpoint, transport));
        Endpoint<?, ?> reflection = new Reflection(endpoints).endpoint();
        methods.put(Reflection.ALPHA_PATH, add(reflection, transport));
    }

    private Method<?, ?> add(Endpoint<?, ?> endpoint, Transport transport) {
        Method<?, ?> method =
                new Method<>(endpoint, transport.gateFor(endpoint), transport.meterFor(endpoint, "grpc"), transport);
        methods.put(endpoint.rpc().path(), method);
        return method;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
        if (request.version() != HttpVersion.HTTP_2 || type == null || !type.startsWith(Frames.CONTENT_TYPE)) {
            context.next();
            return;
        }
        HttpServerResponse response = request.response().putHeader(HttpHeaders.CONTENT_TYPE, Frames.CONTENT_TYPE);
        Method<?, ?> method = methods.get(request.path());
        if (method == null) {
            Trailers.writeFailure(response.headers(), Reason.UNKNOWN_CALL.because("This server has no such RPC."));
            request.resume();
            response.end();
        } else {
            method.serve(request);
        }
    }
}
