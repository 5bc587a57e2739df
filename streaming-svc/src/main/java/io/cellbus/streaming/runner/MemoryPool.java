package io.cellbus.streaming.runner;

import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;

/**
 * The heap that a replica's queries share for their state. When it runs out the largest gives way, so no query is
 * stopped for a larger one's sake. Any thread may call it.
 */
final class MemoryPool {
    /** A query had to give way. */
    static final class Crowded extends RuntimeException {
        final long neededBytes;

        Crowded(long neededBytes) {
            super(null, null, false, false);
            this.neededBytes = neededBytes;
        }
    }

    private final long capacity;
    private final Set<Tenant> tenants = new HashSet<>();
    private long used;

    /** Of tenants that were told to go, and have yet to. */
    private long leaving;

    MemoryPool(long capacity) {
        this.capacity = capacity;
    }

    long capacity() {
        return capacity;
    }

    synchronized long used() {
        return used;
    }

    /** {@code wake} runs on any thread when the tenant must go. */
    synchronized Tenant admit(Runnable wake) {
        Tenant tenant = new Tenant(wake);
        tenants.add(tenant);
        return tenant;
    }

    final class Tenant implements AutoCloseable {
        private final Runnable wake;
        private long bytes;
        private volatile long evictedBytes;

        private Tenant(Runnable wake) {
            this.wake = wake;
        }

        void check() {
            if (evictedBytes > 0) {
                throw new Crowded(evictedBytes);
            }
        }

        /** It does not wait for those that give way, so the pool may be over by a quarter for a moment. */
        void resize(long wanted) {
            synchronized (MemoryPool.this) {
                check();
                long growth = wanted - bytes;
                if (growth > 0 && used + growth > capacity + capacity / 4 && leaving > 0) {
                    throw new Crowded(wanted);
                }
                while (growth > 0 && used - leaving + growth > capacity) {
                    Tenant largest = tenants.stream()
                            .filter(other -> other.evictedBytes == 0)
                            .max(Comparator.comparingLong(other -> other.bytes))
                            .orElse(this);
                    if (largest.bytes <= wanted || used + growth > capacity + capacity / 4) {
                        throw new Crowded(wanted);
                    }
                    largest.evict();
                }
                used += growth;
                bytes = wanted;
            }
        }

        private void evict() {
            evictedBytes = bytes;
            leaving += bytes;
            wake.run();
        }

        @Override
        public void close() {
            synchronized (MemoryPool.this) {
                if (tenants.remove(this)) {
                    used -= bytes;
                    leaving -= evictedBytes;
                }
            }
        }
    }
}
