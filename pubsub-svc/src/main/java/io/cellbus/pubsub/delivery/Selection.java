package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.Delivery;
import io.cellbus.pubsub.log.Allowance;
import java.util.ArrayList;
import java.util.List;

/** What one pull may take, and has taken so far. */
final class Selection {
    /** Whether a consumer can be given a message on its own. */
    enum Prefetch {
        /** It asks for each message that it gets. */
        NEVER,
        IDLE,
        HOLDING
    }

    final Allowance allowance;
    final Lease lease;
    final Prefetch prefetch;

    /** How many pulls wait, this one included. Each takes about its share, so that all consumers get work. */
    final int sharers;

    final List<Delivery> deliveries = new ArrayList<>();
    boolean drain;

    Selection(Allowance allowance, long leaseId, Prefetch prefetch, int sharers) {
        this.allowance = allowance;
        this.lease = new Lease(leaseId, Long.MAX_VALUE);
        this.prefetch = prefetch;
        this.sharers = sharers;
    }

    long shareOf(long total) {
        return Math.max(1, Math.ceilDiv(total, sharers));
    }
}
