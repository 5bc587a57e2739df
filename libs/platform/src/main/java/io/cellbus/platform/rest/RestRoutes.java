package io.cellbus.platform.rest;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Builds the REST routes and their OpenAPI document from the protos' HTTP rules. */
public final class RestRoutes {
    static final String JSON = "application/json";
    static final String PROBLEM_JSON = "application/problem+json";

    private RestRoutes() {}

    public static void mount(Router router, List<Endpoint<?, ?>> endpoints, Transport transport) {
        OpenApi openApi = new OpenApi();
        Set<String> routes = new LinkedHashSet<>();
        for (Endpoint<?, ?> endpoint : endpoints) {
            HttpBinding.of(endpoint.rpc().method()).forEach(binding -> {
                router.route(binding.method(), binding.route()).handler(new RestMethod<>(endpoint, binding, transport));
                routes.add(binding.route());
                openApi.add(endpoint.rpc().method(), binding);
            });
        }
        routes.forEach(route -> router.route(route)
                .handler(http -> refuse(
                        http.request(),
                        Reason.METHOD_NOT_ALLOWED.because(
                                "This path does not take that method; /q/openapi lists the calls."))));
        router.route("/v1/*")
                .handler(http -> refuse(
                        http.request(),
                        Reason.UNKNOWN_CALL.because("No call has this path; /q/openapi lists the calls.")));
        router.errorHandler(
                400, http -> refuse(http.request(), Reason.INVALID_ARGUMENT.because("The URL is malformed.")));

        byte[] document = openApi.document().toBuffer().getBytes();
        router.get("/q/openapi")
                .handler(http -> http.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, JSON)
                        .end(Buffer.buffer(document)));
    }

    static void refuse(HttpServerRequest request, CellbusException failure) {
        HttpServerResponse response = request.response();
        if (!request.isEnded()) {
            // Many clients read no reply until they have sent the whole body.
            request.handler(discarded -> {}).resume();
        }
        if (response.closed() || response.headWritten()) {
            return;
        }
        if (failure.reason() == Reason.UNAUTHENTICATED) {
            response.putHeader("www-authenticate", "Bearer");
        } else if (failure.reason().retryable()) {
            response.putHeader("retry-after", "1");
        }
        response.setStatusCode(failure.reason().httpStatus())
                .putHeader(HttpHeaders.CONTENT_TYPE, PROBLEM_JSON)
                .end(ProtoJson.print(failure.problem()));
    }
}
