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
    long end;
    State state;
    Failure failure;

    @Nullable
    Lease lease;

    Span(long start, long end, Spans.@Nullable Lane lane, State state, Failure failure) {
        this.start = start;
        this.end = end;
        this.lane = lane;
        this.state = state;
        this.failure = failure;
    }

    boolean isLeasedBy(long leaseId) {
        return lease != null && lease.id == leaseId;
    }
}
