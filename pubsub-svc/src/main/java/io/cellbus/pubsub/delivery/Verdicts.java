package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.OffsetRange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Ends a cursor's deliveries, by a consumer's word or by the clock. It does no I/O. */
final class Verdicts {
    private record Nacked(long offset, long leaseId) {}

    private final Progress progress;
    private final Spans spans;
    private final Supplier<RetryPolicy> policy;
    private final LongConsumer onFailure;
    private final Map<Spans.Lane, Nacked> firstNacked = new LinkedHashMap<>();
    private long earliestDeadlineMillis = Long.MAX_VALUE;

    /** {@code onFailure} hears the first offset of each span that fails. */
    Verdicts(Progress progress, Spans spans, Supplier<RetryPolicy> policy, LongConsumer onFailure) {
        this.progress = progress;
        this.spans = spans;
        this.policy = policy;
        this.onFailure = onFailure;
    }

    void expectBy(long deadlineMillis) {
        earliestDeadlineMillis = Math.min(earliestDeadlineMillis, deadlineMillis);
    }

    /**
     * Settles a range, even after its lease ran out or a restart forgot it, as the work was done. Returns the parts
     * that another delivery now holds, which must not lose their key or partition to this one.
     */
    List<OffsetRange> ack(long leaseId, long start, long end) {
        List<OffsetRange> expired = new ArrayList<>();
        long from = start;
        for (Span span : spans.within(start, end)) {
            if (span.isLeasedBy(leaseId) || span.state == Span.State.WAITING) {
                spans.remove(span);
            } else {
                progress.settle(from, span.start);
                expired.add(range(span.start, span.end));
                from = span.end;
            }
        }
        progress.settle(from, end);
        return expired;
    }

    List<OffsetRange> nack(long leaseId, long start, long end, UnaryOperator<Failure> afterFailure) {
        return whileLeased(leaseId, start, end, span -> {
            fail(span, afterFailure.apply(span.failure));
            if (span.lane != null) {
                firstNacked.putIfAbsent(span.lane, new Nacked(span.start, leaseId));
            }
        });
    }

    /**
     * Ends a request's verdicts. What was delivered behind a nacked message of its key or partition cannot be handled
     * in order any more, so it goes back without losing an attempt.
     */
    void releaseBehindNacks() {
        firstNacked.forEach((lane, first) -> spans.releaseAfter(first.offset(), lane, first.leaseId()));
        firstNacked.clear();
    }

    List<OffsetRange> release(long leaseId, long start, long end) {
        return whileLeased(leaseId, start, end, span -> spans.endLease(span, Span.State.WAITING, span.failure));
    }

    List<OffsetRange> extend(long leaseId, long start, long end, long deadlineMillis) {
        Lease extended = new Lease(leaseId, deadlineMillis);
        expectBy(deadlineMillis);
        return whileLeased(leaseId, start, end, span -> span.lease = extended);
    }

    /** Acts on what the lease still holds of a range, and returns the rest. */
    private List<OffsetRange> whileLeased(long leaseId, long start, long end, Consumer<Span> action) {
        List<OffsetRange> expired = new ArrayList<>();
        long from = start;
        for (Span span : spans.within(start, end)) {
            if (span.isLeasedBy(leaseId)) {
                if (from < span.start) {
                    expired.add(range(from, span.start));
                }
                from = span.end;
                action.accept(span);
            }
        }
        if (from < end) {
            expired.add(range(from, end));
        }
        return expired;
    }

    private void fail(Span span, Failure failure) {
        onFailure.accept(span.start);
        progress.fail(span.start, span.end, failure);
        spans.endLease(span, policy.get().stateAfter(failure), failure);
    }

    /** Fails the leases that have run out, and offers the retries that are due. */
    void advanceTo(long nowMillis) {
        spans.advanceTo(nowMillis);
        if (nowMillis < earliestDeadlineMillis) {
            return;
        }
        // One scan per ack timeout is cheaper than keeping every lease in a queue.
        earliestDeadlineMillis = Long.MAX_VALUE;
        for (Span span : spans.all()) {
            if (span.lease != null && span.lease.deadlineMillis <= nowMillis) {
                fail(span, policy.get().afterTimeout(span.failure, nowMillis));
            } else if (span.lease != null) {
                expectBy(span.lease.deadlineMillis);
            }
        }
    }

    /** When {@link #advanceTo} may next have something to do. */
    long wakeMillis() {
        return Math.min(earliestDeadlineMillis, spans.nextDueMillis());
    }

    private static OffsetRange range(long start, long end) {
        return OffsetRange.newBuilder().setStart(start).setEnd(end).build();
    }
}
