package io.cellbus.platform.server;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.objects.StoreSettings;
import io.cellbus.fluxdb.sql.Database;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.sqlclient.Pool;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Objects;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Opens the database and the object store that the settings name. */
@Singleton
final class Storage implements PgPoolCreator {
    private volatile @Nullable Database database;

    /** Quarkus calls this for Hibernate's pool; taking its options gives every pool the same TLS and credentials. */
    @Override
    public Pool create(Input input) {
        Database opened =
                new Database(input.vertx(), input.pgConnectOptionsList().getFirst());
        database = opened;
        return opened.newPool(input.poolOptions().getMaxSize());
    }

    @Produces
    @Singleton
    Database database(Pool pool) {
        // The pool is a lazy proxy: using it is what makes Quarkus call create.
        pool.size();
        return Objects.requireNonNull(database);
    }

    @Produces
    @Singleton
    ObjectStore objectStore(Config config) {
        try {
            return new StoreSettings(name -> config.getOptionalValue(name, String.class)).open();
        } catch (IOException e) {
            throw new ConfigurationException(e.getMessage(), e);
        }
    }

    void close(@Disposes ObjectStore store) {
        store.close();
    }
}
