package io.cellbus.pubsub.delivery;

import com.google.common.hash.Hashing;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.Order;
import io.cellbus.pubsub.log.LogBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's place in one partition. Every offset below {@code next} is either settled or in a span; from
 * {@code next} on, only the {@link Progress} knows anything. It does no I/O: it says which offset it wants, and is
 * handed the batch.
 */
final class Cursor {
    static final long NOTHING = -1;

    /** How far a cursor looks past what is stuck or waiting for a retry. */
    private static final int MAX_WAITING_MESSAGES = 1_000_000;

    private static final int KEYS_PER_STEP = 1024;

    private record Nacked(long offset, long leaseId) {}

    final int partition;
    final Progress progress;

    private final Order order;
    private final Spans spans;
    private final Map<Spans.Lane, Nacked> firstNacked = new LinkedHashMap<>();
    private RetryPolicy policy;
    private long next;
    private long endOffset;
    private long unreportedLost;
    private long earliestDeadlineMillis = Long.MAX_VALUE;
    private long laneQuota = Long.MAX_VALUE;

    /** Retries between these offsets may have lost their messages. */
    private long recheckFrom;

    private long recheckBelow;

    Cursor(int partition, Order order, RetryPolicy policy, Progress progress, Spans.Budget budget) {
        this.spans = new Spans(budget);
        this.partition = partition;
        this.order = order;
        this.policy = policy;
        this.progress = progress;
    }

    void usePolicy(RetryPolicy changed) {
        policy = changed;
    }

    void logGrewTo(long offset) {
        endOffset = Math.max(endOffset, offset);
    }

    /** The offset whose batch the pull under way needs next, or {@link #NOTHING}. */
    long wanted() {
        if (recheckFrom < recheckBelow) {
            recheckFrom = spans.firstRetryWithin(recheckFrom, recheckBelow);
            if (recheckFrom < recheckBelow) {
                return recheckFrom;
            }
        }
        Span offered = firstOffered();
        if (offered != null) {
            return offered.start;
        }
        boolean partitionHeld = order == Order.PARTITION
                && !spans.all().isEmpty()
                && (spans.claimedCount() == 0 || spans.waitingMessages() > 0);
        if (partitionHeld || !spans.hasRoom() || spans.waitingMessages() >= MAX_WAITING_MESSAGES) {
            return NOTHING;
        }
        next = progress.firstUnsettledFrom(next);
        return next < endOffset ? next : NOTHING;
    }

    private @Nullable Span firstOffered() {
        return spans.firstOffered(spans.claimedCount() < laneQuota);
    }

    /** Leases to the pull what it may have of the batch, and returns whether there was any. */
    boolean take(LogBatch batch, Selection selection) {
        if (recheckFrom < recheckBelow && batch.holds(recheckFrom)) {
            passGoneWithin(batch, recheckFrom, batch.endOffset(), Span.State.WAITING);
            selection.passed++;
            recheckFrom = batch.endOffset();
            return false;
        }
        if (firstOffered() == null && batch.holds(next)) {
            admit(batch, selection);
        }
        if (order == Order.KEY && selection.sharers > 1 && spans.claimedCount() == 0) {
            laneQuota = selection.shareOf(spans.openCount());
        }
        List<DeliveredRange> ranges = new ArrayList<>();
        for (Span span = firstOffered(); span != null && batch.holds(span.start); span = firstOffered()) {
            Fate.Run run = Fate.runAt(batch, span.start, span.end);
            if (run.fate() != Fate.DELIVERED) {
                pass(run, selection);
                continue;
            }
            if (selection.prefetch != Selection.Prefetch.NEVER && policy.deservesFairTrial(span.failure)) {
                boolean first = ranges.isEmpty() && selection.deliveries.isEmpty();
                selection.drain |= first;
                selection.allowance.limitMessages(first && selection.prefetch == Selection.Prefetch.IDLE ? 1 : 0);
            }
            long end =
                    selection.allowance.hasRoom() ? selection.allowance.take(batch, span.start, run.end()) : span.start;
            if (end == span.start) {
                break;
            }
            spans.splitAt(end);
            spans.lease(span, selection.lease);
            extend(ranges, span);
        }
        if (!ranges.isEmpty()) {
            selection.deliveries.add(Delivery.newBuilder()
                    .setPartition(partition)
                    .setBatch(batch.holding(ranges))
                    .addAllRanges(ranges)
                    .setTicket(
                            new Ticket(progress.generation(), batch.epoch(), partition, selection.lease.id).toBytes())
                    .build());
        }
        return !ranges.isEmpty();
    }

    private static void extend(List<DeliveredRange> ranges, Span span) {
        int attempt = span.failure.attempts() + 1;
        boolean adjoins = !ranges.isEmpty()
                && ranges.getLast().getEnd() == span.start
                && ranges.getLast().getAttempt() == attempt;
        ranges.add(DeliveredRange.newBuilder()
                .setStart(adjoins ? ranges.removeLast().getStart() : span.start)
                .setEnd(span.end)
                .setAttempt(attempt)
                .build());
    }

    void endPull(Lease lease) {
        spans.endPull();
        laneQuota = Long.MAX_VALUE;
        earliestDeadlineMillis = Math.min(earliestDeadlineMillis, lease.deadlineMillis);
    }

    private void admit(LogBatch batch, Selection selection) {
        long limit = order == Order.KEY || !batch.isDense()
                ? Math.min(batch.endOffset(), batch.nextMessage(next) + KEYS_PER_STEP)
                : batch.endOffset();
        for (next = progress.firstUnsettledFrom(next); next < limit; next = progress.firstUnsettledFrom(next)) {
            Progress.Stretch stretch = progress.stretchAt(next, limit);
            Fate.Run run = Fate.runAt(batch, next, stretch.end());
            if (run.fate() != Fate.DELIVERED) {
                pass(run, selection);
            } else if (order == Order.KEY) {
                admitByKey(batch.reader(next, run.end()), new Progress.Stretch(run.end(), stretch.failure()));
            } else {
                add(run.end(), order == Order.PARTITION ? spans.lane(0) : null, stretch.failure());
            }
        }
    }

    private void pass(Fate.Run run, Selection selection) {
        pass(run);
        selection.passed++;
    }

    private void pass(Fate.Run run) {
        spans.within(run.start(), run.end()).forEach(spans::remove);
        progress.pass(run);
        unreportedLost += run.fate() == Fate.LOST ? run.end() - run.start() : 0;
    }

    /** Settles the spans in a state whose messages the batch no longer has. */
    void passGoneWithin(LogBatch batch, long start, long end, Span.State state) {
        for (Span span : spans.within(start, end)) {
            for (long at = span.start, stop = span.end; span.state == state && at < stop; ) {
                Fate.Run run = Fate.runAt(batch, at, stop);
                if (run.fate() != Fate.DELIVERED) {
                    pass(run);
                }
                at = run.end();
            }
        }
    }

    /** How many messages were found lost since the last call. */
    long takeLost() {
        long lost = unreportedLost;
        unreportedLost = 0;
        return lost;
    }

    /** Messages below the offset may have been removed. */
    void recheckBelow(long offset) {
        recheckFrom = 0;
        recheckBelow = offset;
    }

    boolean hasRetryAfter(long millis) {
        return spans.lastDueMillis() > millis;
    }

    /** Two keys with one hash share a lane, which only orders them more than needed. */
    @SuppressWarnings("ReferenceEquality")
    private void admitByKey(RecordReader record, Progress.Stretch stretch) {
        Spans.Lane run = null;
        for (long offset = next; record.next(); offset++) {
            Spans.Lane lane = record.has(Field.KEY)
                    ? spans.lane(Hashing.farmHashFingerprint64()
                            .hashBytes(record.array(), record.start(Field.KEY), record.length(Field.KEY))
                            .asLong())
                    : null;
            if (lane != run && offset > next) {
                add(offset, run, stretch.failure());
            }
            run = lane;
        }
        add(stretch.end(), run, stretch.failure());
    }

    private void add(long end, Spans.@Nullable Lane lane, Failure failure) {
        spans.add(new Span(next, end, lane, stateAfter(failure), failure));
        next = end;
    }

    private Span.State stateAfter(Failure failure) {
        return policy.isExhausted(failure) ? Span.State.DYING : Span.State.WAITING;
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

    void discard() {
        spans.discard();
    }

    List<OffsetRange> release(long leaseId, long start, long end) {
        return whileLeased(leaseId, start, end, span -> spans.endLease(span, Span.State.WAITING, span.failure));
    }

    List<OffsetRange> extend(long leaseId, long start, long end, long deadlineMillis) {
        Lease extended = new Lease(leaseId, deadlineMillis);
        earliestDeadlineMillis = Math.min(earliestDeadlineMillis, deadlineMillis);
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
        recheckFrom = Math.min(recheckFrom, span.start);
        progress.fail(span.start, span.end, failure);
        spans.endLease(span, stateAfter(failure), failure);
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
                fail(span, policy.afterTimeout(span.failure, nowMillis));
            } else if (span.lease != null) {
                earliestDeadlineMillis = Math.min(earliestDeadlineMillis, span.lease.deadlineMillis);
            }
        }
    }

    /** When {@link #advanceTo} may next have something to do. */
    long wakeMillis() {
        return Math.min(earliestDeadlineMillis, spans.nextDueMillis());
    }

    @Nullable
    Span firstDying() {
        return spans.dying().isEmpty() ? null : spans.dying().first();
    }

    /** The dying messages from {@code start} up to {@code end}, as they are now. */
    List<Span> dyingWithin(long start, long end) {
        return spans.within(start, end).stream()
                .filter(span -> span.state == Span.State.DYING)
                .map(span -> new Span(span.start, span.end, null, span.state, span.failure))
                .toList();
    }

    /** Settles dying messages that the dead-letter topic now holds. */
    void buried(long start, long end) {
        spans.within(start, end).forEach(spans::remove);
        progress.settle(start, end);
    }

    /** Roughly how many messages could be delivered. */
    long available() {
        return spans.waitingMessages() + Math.max(0, endOffset - next);
    }

    long inFlight() {
        return spans.leasedMessages();
    }

    long inFlightBelow(long offset) {
        return spans.all().stream()
                .takeWhile(span -> span.start < offset)
                .filter(span -> span.lease != null)
                .mapToLong(span -> Math.min(offset, span.end) - span.start)
                .sum();
    }

    long endOffset() {
        return endOffset;
    }

    static OffsetRange range(long start, long end) {
        return OffsetRange.newBuilder().setStart(start).setEnd(end).build();
    }
}
