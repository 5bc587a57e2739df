package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.Delivery;
import io.cellbus.pubsub.log.Allowance;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** What one pull may take, and has taken so far. */
final class Selection {
    /** Whether a consumer can be given a message on its own. */
    enum Prefetch {
        /** It asks for each message that it gets. */
        NEVER,
        IDLE,
        HOLDING
    }

    /** How long one look at the cursors searches for matches. */
    private static final long SEARCH_MILLIS = 100;

    final Allowance allowance;
    final Lease lease;
    final Prefetch prefetch;

    /** How many pulls wait, this one included. Each takes about its share, so that all consumers get work. */
    final int sharers;

    final List<Delivery> deliveries = new ArrayList<>();
    boolean drain;
    /** If set, it takes nothing, and only has this topic's cursors pass over what does not match. */
    String skipInTopic = "";
    /** The search for matches was broken off before the end. */
    boolean unfinished;

    /** Whether the pull is still unanswered. Any thread may ask. */
    BooleanSupplier pullWaits = () -> true;

    private long searchBeganNanos = System.nanoTime();

    Selection(Allowance allowance, long leaseId, Prefetch prefetch, int sharers) {
        this.allowance = allowance;
        this.lease = new Lease(leaseId, Long.MAX_VALUE);
        this.prefetch = prefetch;
        this.sharers = sharers;
    }

    /** The room and the time that are left, for one branch of a pattern. */
    Selection rest(Prefetch ownPrefetch) {
        Selection rest = new Selection(allowance.rest(), lease.id, ownPrefetch, sharers);
        rest.searchBeganNanos = searchBeganNanos;
        rest.pullWaits = pullWaits;
        return rest;
    }

    boolean onlySkips() {
        return !skipInTopic.isEmpty();
    }

    long searchMillisLeft() {
        return SEARCH_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - searchBeganNanos);
    }

    long shareOf(long total) {
        return Math.max(1, Math.ceilDiv(total, sharers));
    }
}
