package io.cellbus.streaming.catalog;

import io.cellbus.platform.service.AnchoredCatalog;
import io.cellbus.platform.service.Neighbours;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import org.hibernate.reactive.mutiny.Mutiny;

/** This service's resources. Thread-safe. */
@Singleton
public final class StreamingCatalog extends AnchoredCatalog {
    public static final String SCHEMA = "streaming";

    StreamingCatalog(Vertx vertx, Mutiny.SessionFactory sessions, Neighbours neighbours) {
        super(vertx, sessions, neighbours, SCHEMA, StreamingResource.class, StreamingResource::new);
    }
}
