package io.cellbus.platform.service;

import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.lease.ReplicaSettings;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;

/** Makes a service's replica. Once that is a bean, it is started, stopped and counted in the process's readiness. */
@Singleton
public final class ReplicaFactory {
    private final Vertx vertx;
    private final Config config;
    private final Database database;

    ReplicaFactory(Vertx vertx, Config config, Database database) {
        this.vertx = vertx;
        this.config = config;
        this.database = database;
    }

    /** The catalog's caches are cleared for each session, and before any other listener hears of a change. */
    public <S> Replica<S> create(ResourceCatalog catalog, Function<Session, S> newState) {
        return new Replica<>(vertx, database, ReplicaSettings.of(catalog.schema(), config), session -> {
            catalog.forget();
            session.onCatalogChange(catalog::forget);
            return newState.apply(session);
        });
    }
}
