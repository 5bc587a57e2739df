package io.cellbus.streaming;

import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.service.Neighbours;
import io.cellbus.platform.service.ReplicaFactory;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.runner.Commons;
import io.cellbus.streaming.runner.Queries;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Puts this replica of the service together. */
@Singleton
final class Streaming {
    @Produces
    @Singleton
    Replica<Queries> replica(
            ReplicaFactory replicas,
            StreamingCatalog catalog,
            Neighbours neighbours,
            Principals principals,
            MeterRegistry metrics) {
        Commons commons = Commons.ofThisProcess(metrics);
        return replicas.create(
                catalog, session -> new Queries(session, neighbours.pubsub(), principals, commons, metrics));
    }
}
