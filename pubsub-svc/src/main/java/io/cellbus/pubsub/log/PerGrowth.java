package io.cellbus.pubsub.log;

import io.vertx.core.Future;
import java.util.function.Supplier;

/**
 * Work that is done once each time a topic grows, and again if it failed. Doing it for a number of partitions covers
 * all smaller ones. For one context.
 */
final class PerGrowth<T> {
    private int partitions;
    private Future<T> outcome;
    private Supplier<Future<T>> work;

    PerGrowth(int partitions, Future<T> done) {
        this.partitions = partitions;
        this.outcome = done;
        this.work = () -> done;
    }

    Future<T> ensure(int wanted, Supplier<Future<T>> wantedWork) {
        if (wanted <= partitions) {
            return ensureLatest();
        }
        partitions = wanted;
        work = wantedWork;
        outcome = work.get();
        return outcome;
    }

    Future<T> ensureLatest() {
        if (outcome.failed()) {
            outcome = work.get();
        }
        return outcome;
    }

    /** The largest number that it has been started for. */
    int partitions() {
        return partitions;
    }

    Future<T> outcome() {
        return outcome;
    }
}
