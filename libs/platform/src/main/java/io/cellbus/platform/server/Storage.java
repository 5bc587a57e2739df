package io.cellbus.platform.server;

import io.cellbus.fluxdb.objects.DirectoryStore;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.objects.S3Settings;
import io.cellbus.fluxdb.objects.S3Store;
import io.cellbus.fluxdb.sql.Database;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.sqlclient.Pool;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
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
    ObjectStore objectStore(Config config) throws IOException {
        Optional<String> endpoint = config.getOptionalValue("cellbus.store.s3.endpoint", String.class);
        Optional<String> directory = config.getOptionalValue("cellbus.store.directory", String.class);
        if (endpoint.isPresent() == directory.isPresent()) {
            throw new ConfigurationException("Set either cellbus.store.directory or cellbus.store.s3.endpoint.");
        }
        if (directory.isPresent()) {
            return new DirectoryStore(Path.of(directory.get()));
        }
        return new S3Store(new S3Settings(
                endpoint.orElseThrow(),
                config.getValue("cellbus.store.s3.bucket", String.class),
                config.getValue("cellbus.store.s3.access-key", String.class),
                config.getValue("cellbus.store.s3.secret-key", String.class),
                config.getOptionalValue("cellbus.store.s3.region", String.class).orElse(null)));
    }

    void close(@Disposes ObjectStore store) {
        store.close();
    }
}
