package io.cellbus.pubsub.schema;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.WorkThreads;
import io.cellbus.platform.resource.LookupCache;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.schema.format.Definition;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;

/** Gives bound topics their schemas, compiled once, and the threads to check messages on. Thread-safe. */
@Singleton
public final class Contracts {
    /** Compiled, a definition takes some tens of times its text. */
    private static final int CACHED_TEXT_BYTES = 4 * Limits.MIB;

    private static final int MIN_WEIGHT = Limits.KIB;

    /** What one thread may need for the tree of the largest JSON payload. */
    private static final long HEAP_PER_THREAD = 256L * Limits.MIB;

    private record Name(String workspace, String schema) {}

    private record Version(long schema, int number) {}

    private record Compiled(Definition definition, int textBytes) {}

    private final Catalog catalog;
    private final SchemaRegistry registry;
    private final LookupCache<Name, Resource<Schema>> schemas;
    private final Cache<Version, Compiled> compiled = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHED_TEXT_BYTES)
            .<Version, Compiled>weigher((version, entry) -> Math.max(MIN_WEIGHT, entry.textBytes()))
            .build();

    /** More than the cores, so that a short check need not wait for long ones. */
    private final WorkThreads threads = new WorkThreads(
            "validation",
            Math.clamp(
                    Runtime.getRuntime().maxMemory() / HEAP_PER_THREAD,
                    2,
                    2 * Runtime.getRuntime().availableProcessors()));

    Contracts(Catalog catalog, SchemaRegistry registry) {
        this.catalog = catalog;
        this.registry = registry;
        this.schemas = catalog.newCache();
    }

    public static boolean binds(Resource<Topic> topic) {
        return !topic.spec().getSchema().isEmpty();
    }

    /** Runs work with a bound topic's contract on a thread for that, and answers on the caller's context. */
    public <T> Future<T> apply(Resource<Topic> topic, Function<Contract, T> work) {
        String name = topic.spec().getSchema();
        return schemas.get(
                        new Name(topic.workspace(), name),
                        () -> catalog.get(Catalog.SCHEMA_KIND, topic.workspace(), name))
                .compose(schema -> threads.run(
                        () -> work.apply(new Contract(schema.spec(), version -> definition(schema, version)))));
    }

    private Optional<Definition> definition(Resource<Schema> schema, int version) {
        Version key = new Version(schema.id(), version);
        Compiled known = compiled.getIfPresent(key);
        if (known != null) {
            return Optional.of(known.definition());
        }
        Optional<Schema> found = version == schema.spec().getVersion()
                ? Optional.of(schema.spec())
                : Futures.await(registry.version(schema, version));
        return found.map(spec -> {
            Definition definition = Definition.compile(spec);
            compiled.put(key, new Compiled(definition, spec.getDefinition().length()));
            return definition;
        });
    }
}
