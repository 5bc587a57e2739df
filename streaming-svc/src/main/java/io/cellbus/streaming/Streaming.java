package io.cellbus.streaming;

import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.service.ReplicaFactory;
import io.cellbus.streaming.catalog.StreamingCatalog;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Puts this replica of the service together. */
@Singleton
final class Streaming {
    @Produces
    @Singleton
    Replica<Session> replica(ReplicaFactory replicas, StreamingCatalog catalog) {
        return replicas.create(catalog, session -> session);
    }
}
