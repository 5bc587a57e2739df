package io.cellbus.pubsub.delivery;

import org.jspecify.annotations.Nullable;

/** Neighbouring unsettled messages that are alike in every way. Only {@link Spans} changes one. */
final class Span {
    enum State {
        WAITING,
        LEASED,
        /** Out of attempts, and on its way to the dead-letter topic. */
        DYING
    }

    final long start;
    final Spans.@Nullable Lane lane;

    /** Its messages may expire, and others may be waiting for that. */
    final boolean watchesExpiry;

    /** When its first message expires, or 0 until that has been looked up. */
    long expireMillis;

    long end;
    /** How many skipped messages follow it, and are settled with it. */
    int trail;

    /** The subjects or the filter have changed since it was judged. */
    boolean stale;

    State state;
    Failure failure;

    @Nullable
    Lease lease;

    Span(long start, long end, Spans.@Nullable Lane lane, State state, Failure failure, boolean watchesExpiry) {
        this.watchesExpiry = watchesExpiry;
        this.expireMillis = watchesExpiry ? 0 : Long.MAX_VALUE;
        this.start = start;
        this.end = end;
        this.lane = lane;
        this.state = state;
        this.failure = failure;
    }

    /** A retry is offered early if it may have expired, so that a pull passes it over. */
    long offerMillis() {
        return Math.min(failure.dueMillis(), expireMillis);
    }

    boolean isLeasedBy(long leaseId) {
        return lease != null && lease.id == leaseId;
    }
}
