package io.cellbus.platform.resource;

import com.google.common.cache.CacheBuilder;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Remembers lookups that succeeded until it is cleared, and lets concurrent ones share a load. Thread-safe. */
public final class LookupCache<K, V> {
    private static final int MAX_ENTRIES = 100_000;

    private final Map<K, Future<V>> entries;

    public LookupCache() {
        this.entries = new ConcurrentHashMap<>();
    }

    /** Also forgets a lookup this long after it began. */
    public LookupCache(Duration maxAge) {
        this.entries = CacheBuilder.newBuilder()
                .expireAfterWrite(maxAge)
                .<K, Future<V>>build()
                .asMap();
    }

    public Future<V> get(K key, Supplier<Future<V>> load) {
        Future<V> known = entries.get(key);
        if (known != null) {
            return Futures.here(known);
        }
        if (entries.size() >= MAX_ENTRIES) {
            entries.clear();
        }
        // Listed before the load starts, so that a clear in between also discards what the load finds.
        Promise<V> loading = Promise.promise();
        entries.put(key, loading.future());
        return Futures.attempt(load)
                .onFailure(failure -> entries.remove(key, loading.future()))
                .onComplete(loading);
    }

    public void clear() {
        entries.clear();
    }
}
