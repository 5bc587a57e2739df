package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.Order;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.schedule.Schedule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's place in one partition: it leases messages to pulls. It does no I/O: it
 * says which offset it wants, and is handed the batch.
 */
final class Cursor {
    static final long NOTHING = -1;

    /** How far a cursor looks past what is stuck or waiting for a retry. */
    private static final int MAX_WAITING_MESSAGES = 1_000_000;

    private static final int MAX_RUNS_AHEAD = 100_000;

    /** What a look at a batch gave the pull. */
    enum Taken {
        SOME,
        /** Only messages that must wait for others. */
        HELD_BACK,
        NONE
    }

    final int partition;
    final Progress progress;
    final Verdicts verdicts;
    final Screen screen;

    private final Order order;
    private final Spans spans;
    private final Frontier frontier;

    private RetryPolicy policy;

    private long laneQuota = Long.MAX_VALUE;
    private boolean heedsCuts;

    /** How many runs have come back since all were last admitted. */
    private int reopenedRuns;

    /** Retries between these offsets may have lost their messages. */
    private long recheckFrom;

    private long recheckBelow;

    Cursor(int partition, Order order, RetryPolicy policy, Progress progress, Spans.Budget budget) {
        this.spans = new Spans(budget, progress::pass);
        this.screen = new Screen(progress);
        this.partition = partition;
        this.order = order;
        this.policy = policy;
        this.progress = progress;
        this.verdicts =
                new Verdicts(progress, spans, () -> this.policy, failed -> recheckFrom = Math.min(recheckFrom, failed));
        this.frontier = new Frontier(order, progress, spans);
    }

    void usePolicy(RetryPolicy changed) {
        policy = changed;
    }

    /** What was skipped stays so. What waits, now or after its lease, is judged again. */
    void useInterest(@Nullable Interest latest) {
        if (screen.use(latest, frontier.metBelow())) {
            spans.settleTrails();
            spans.setStale(latest != null);
        }
    }

    void logGrewTo(long offset) {
        frontier.logGrewTo(offset);
    }

    /** It admits nothing from the offset on. */
    void stopAt(long offset) {
        heedsCuts = true;
        frontier.stopAt(offset);
    }

    /** The offset whose batch the pull under way needs next, or {@link #NOTHING}. */
    long wanted() {
        if (recheckFrom < recheckBelow) {
            recheckFrom = spans.firstRetryWithin(recheckFrom, recheckBelow);
            if (recheckFrom < recheckBelow) {
                return recheckFrom;
            }
        }
        Span stale = staleInTheWay();
        if (stale != null) {
            return stale.start;
        }
        Span offered = firstOffered();
        long returned = firstReturned();
        if (offered != null || returned != Long.MAX_VALUE) {
            return offered == null ? returned : Math.min(offered.start, returned);
        }
        boolean partitionHeld = order == Order.PARTITION
                && !spans.all().isEmpty()
                && (spans.claimedCount() == 0 || spans.waitingMessages() > 0);
        return partitionHeld || !hasRoom() ? NOTHING : frontier.firstNew();
    }

    /** As {@link #wanted}, for a pull that only skips: it stops at the first message that is to be delivered. */
    long wantedToSkip() {
        return spans.all().isEmpty() || staleInTheWay() != null ? wanted() : NOTHING;
    }

    /** Judging a span again can split it into many, so it waits for what is on offer before it, and for room. */
    private @Nullable Span staleInTheWay() {
        Span stale = spans.firstStale();
        if (stale == null) {
            return null;
        }
        Span offered = firstOffered();
        boolean due = offered == null
                ? spans.hasRoom() || spans.isEarly(stale) || stale.end - stale.start == 1
                : stale.start <= offered.start;
        return due ? stale : null;
    }

    private void judgeAgain(LogBatch batch, long limit, Sieve sieve) {
        for (Span span = spans.firstStale(); span != null && span.start < limit; span = spans.firstStale()) {
            Fate.Run run = sieve.onChange(batch, span.start, Math.min(limit, span.end));
            if (run.fate() == Fate.UNDECIDED) {
                return;
            } else if (run.fate() == Fate.DELIVERED) {
                spans.confirm(span, run.end());
            } else {
                pass(run);
            }
        }
    }

    private boolean hasRoom() {
        return spans.hasRoom() && spans.waitingMessages() < MAX_WAITING_MESSAGES;
    }

    private long firstReturned() {
        return spans.hasRoom() ? frontier.firstReturned() : Long.MAX_VALUE;
    }

    private @Nullable Span firstOffered() {
        return spans.firstOffered(spans.claimedCount() < laneQuota);
    }

    /** Leases to the pull what it may have of the batch that it {@link #wanted}. */
    Taken take(LogBatch batch, Selection selection, Sieve sieve) {
        long wanted = wanted();
        if (!batch.holds(wanted)) {
            return Taken.NONE;
        }
        if (recheckFrom < recheckBelow) {
            keepPresent(batch, wanted, batch.endOffset(), Span.State.WAITING);
            recheckFrom = batch.endOffset();
            return Taken.NONE;
        }
        if (staleInTheWay() != null) {
            judgeAgain(batch, Math.min(batch.endOffset(), batch.nextMessage(wanted) + Sieve.STEP), sieve);
            return Taken.NONE;
        }
        long waitingBefore = spans.waitingMessages();
        if (spans.at(wanted) == null) {
            frontier.admit(batch, wanted, sieve, policy);
        }
        if (selection.onlySkips()) {
            return Taken.NONE;
        }
        if (order == Order.KEY && selection.sharers > 1 && spans.claimedCount() == 0) {
            laneQuota = selection.shareOf(spans.openCount());
        }
        List<DeliveredRange> ranges = lease(batch, selection, sieve);
        if (ranges.isEmpty()) {
            return spans.waitingMessages() > waitingBefore ? Taken.HELD_BACK : Taken.NONE;
        }
        selection.deliveries.add(Delivery.newBuilder()
                .setPartition(partition)
                .setBatch(batch.holding(ranges))
                .addAllRanges(ranges)
                .setTicket(new Ticket(progress.generation(), batch.epoch(), partition, selection.lease.id).toBytes())
                .build());
        return Taken.SOME;
    }

    private List<DeliveredRange> lease(LogBatch batch, Selection selection, Sieve sieve) {
        List<DeliveredRange> ranges = new ArrayList<>();
        long returned = firstReturned();
        for (Span span = firstOffered();
                span != null && !span.stale && batch.holds(span.start) && span.start < returned;
                span = firstOffered()) {
            Fate.Run run = sieve.onOffer(batch, span.start, span.end);
            if (run.fate() == Fate.UNDECIDED) {
                break;
            }
            if (run.fate() != Fate.DELIVERED) {
                pass(run);
                continue;
            }
            if (spans.isEarly(span)) {
                awaitExpiry(batch, span);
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
        return ranges;
    }

    private void awaitExpiry(LogBatch batch, Span span) {
        RecordReader first = batch.reader(span.start, span.start + 1);
        first.next();
        if (!spans.postpone(span, progress.isRedriven(span.start) ? Long.MAX_VALUE : first.expireMillis())) {
            pass(new Fate.Run(span.start, span.start + 1, Fate.EXPIRED));
        }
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
        if (spans.hasReserved()) {
            spans.reserve(frontier.hasReopened() ? reopenedRuns : 0);
        }
        laneQuota = Long.MAX_VALUE;
        verdicts.expectBy(lease.deadlineMillis);
    }

    private void pass(Fate.Run run) {
        spans.within(run.start(), run.end()).forEach(spans::remove);
        progress.pass(run);
    }

    /** Of the spans in a state, settles what the batch no longer has, and returns copies of the rest. */
    List<Span> keepPresent(LogBatch batch, long start, long end, Span.State state) {
        List<Span> present = new ArrayList<>();
        for (Span span : spans.within(start, end)) {
            for (long at = span.start, stop = span.end; span.state == state && at < stop; ) {
                Fate.Run run = Sieve.presence(batch, at, stop, progress);
                if (run.fate() == Fate.DELIVERED) {
                    present.add(new Span(at, run.end(), null, state, span.failure, false));
                } else if (run.fate() != Fate.UNDECIDED) {
                    pass(run);
                }
                at = run.end();
            }
        }
        return present;
    }

    /**
     * Whether it has room for more messages that come back. One from before a cut must close that cut for all cursors
     * at once, so it cannot wait until those that came back earlier are admitted.
     */
    boolean takesReturns() {
        return hasRoom()
                && (!frontier.hasReopened()
                        || (heedsCuts && reopenedRuns < Math.min(MAX_RUNS_AHEAD, spans.fairShare())));
    }

    /** Sets memory aside for runs that come back, until they are admitted, and returns for how many. */
    int reserveReturns(int most) {
        int granted = (int) Math.min(most, spans.fairShare());
        reopenedRuns = frontier.hasReopened() ? reopenedRuns : 0;
        spans.reserve(reopenedRuns + granted);
        return granted;
    }

    /** Takes what {@link Schedule#due} gave for the cursor's place, when asked for {@code most} runs. */
    void unpark(List<Schedule.Run> runs, long nowMillis, int most) {
        Parking parking = progress.parking();
        List<Schedule.Run> due =
                runs.stream().takeWhile(run -> run.dueMillis() <= nowMillis).toList();
        for (Schedule.Run run : due) {
            parking.parkedWithin(Math.max(run.start(), progress.base()), run.end())
                    .forEach(range -> frontier.reopen(range, false));
        }
        reopenedRuns += due.size();
        progress.setParking(
                due.size() == most
                        ? parking.movedTo(
                                due.getLast().dueMillis(),
                                due.getLast().end(),
                                due.getLast().dueMillis())
                        : parking.movedTo(
                                nowMillis,
                                Long.MAX_VALUE,
                                due.size() < runs.size() ? runs.getLast().dueMillis() : Long.MAX_VALUE));
    }

    void redrive(long offset) {
        frontier.reopen(Range.closedOpen(offset, offset + 1), true);
        reopenedRuns++;
    }

    /** Messages below the offset may have been removed. */
    void recheckBelow(long offset) {
        recheckFrom = 0;
        recheckBelow = offset;
    }

    boolean hasRetryAfter(long millis) {
        return spans.lastDueMillis() > millis;
    }

    void discard() {
        spans.settleTrails();
        spans.discard();
    }

    @Nullable
    Span firstDying() {
        return spans.dying().isEmpty() ? null : spans.dying().first();
    }

    /** Settles dying messages that the dead-letter topic now holds. */
    void buried(long start, long end) {
        spans.within(start, end).forEach(spans::remove);
        progress.settle(start, end);
    }

    /** Roughly how many messages could be delivered. */
    long available() {
        return spans.waitingMessages() + frontier.remaining();
    }

    /** How many messages below the offset are skipped, but not settled yet. */
    long trailingBelow(long offset) {
        return screen.interest() == null ? 0 : spans.trailingBelow(offset);
    }

    long inFlight() {
        return spans.leasedMessages();
    }

    List<Range<Long>> inFlightBelow(long offset) {
        return spans.all().stream()
                .takeWhile(span -> span.start < offset)
                .filter(span -> span.lease != null)
                .map(span -> Range.closedOpen(span.start, span.end))
                .toList();
    }

    boolean isInFlight(long offset) {
        Span span = spans.at(offset);
        return span != null && span.lease != null;
    }

    long endOffset() {
        return frontier.endOffset();
    }
}
