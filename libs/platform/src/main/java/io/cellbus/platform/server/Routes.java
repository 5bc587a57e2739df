package io.cellbus.platform.server;

import io.cellbus.platform.grpc.GrpcRoutes;
import io.cellbus.platform.rest.RestRoutes;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Transport;
import io.quarkus.arc.All;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;

/** Puts the RPCs of all services in this process on the HTTP port. */
@Singleton
final class Routes {
    void mount(@Observes Router router, @All List<Api> apis, Transport transport) {
        List<Endpoint<?, ?>> endpoints =
                apis.stream().flatMap(api -> api.endpoints().stream()).toList();
        router.post().handler(new GrpcRoutes(endpoints, transport));
        RestRoutes.mount(router, endpoints, transport);
    }
}
