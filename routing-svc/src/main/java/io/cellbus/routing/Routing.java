package io.cellbus.routing;

import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.service.Neighbours;
import io.cellbus.platform.service.ReplicaFactory;
import io.cellbus.routing.catalog.RoutingCatalog;
import io.cellbus.routing.router.Routers;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Puts this replica of the service together. */
@Singleton
final class Routing {
    @Produces
    @Singleton
    Replica<Routers> replica(
            ReplicaFactory replicas,
            RoutingCatalog catalog,
            Neighbours neighbours,
            Principals principals,
            MeterRegistry metrics) {
        return replicas.create(catalog, session -> Routers.start(session, neighbours.pubsub(), principals, metrics));
    }
}
