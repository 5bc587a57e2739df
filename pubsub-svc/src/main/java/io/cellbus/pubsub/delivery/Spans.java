package io.cellbus.pubsub.delivery;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The unsettled messages that a cursor has looked at, and which of them may go out next.
 *
 * <p>Messages that must stay in order share a lane: a key, or the whole partition. Of a lane only the first waiting
 * span is on offer, and only while none of the lane is leased or dying. The one exception is the pull under way,
 * which has claimed the lane and may go on through it. A span without a lane is on offer whenever it is due.
 *
 * <p>Skipped messages that follow a span are its trail. They stay unsettled for as long as it does, so that where
 * matches and skips alternate, the settled offsets still form long ranges.
 */
final class Spans {
    private static final Comparator<Span> BY_OFFSET = Comparator.comparingLong(span -> span.start);
    private static final Comparator<Span> BY_DUE_TIME =
            Comparator.<Span>comparingLong(span -> span.offerMillis()).thenComparing(BY_OFFSET);

    private static final int MAX_SPANS = 100_000;
    private static final int ASSURED_SPANS = 100;
    private static final int SHARES = 4;
    /** A trail is judged again after a restart. */
    private static final int MAX_TRAIL = 4 * Sieve.STEP;

    /** The spans that all cursors of a replica may have between them. */
    static final class Budget {
        private static final int BYTES_PER_SPAN = 300;

        private final long capacity;
        private long used;

        Budget(long bytes) {
            this.capacity = bytes / BYTES_PER_SPAN;
        }
    }

    static final class Lane {
        private final long key;
        private final NavigableSet<Span> waiting = new TreeSet<>(BY_OFFSET);
        private int busySpans;
        private long leasedUpTo;
        private boolean claimed;
        private @Nullable Span offered;

        private Lane(long key) {
            this.key = key;
        }
    }

    private final NavigableMap<Long, Span> byStart = new TreeMap<>();
    private final Map<Long, Lane> lanes = new HashMap<>();
    private final List<Lane> claimedLanes = new ArrayList<>();
    private final NavigableSet<Span> open = new TreeSet<>(BY_OFFSET);
    private final NavigableSet<Span> openToClaimant = new TreeSet<>(BY_OFFSET);
    private final NavigableSet<Span> delayed = new TreeSet<>(BY_DUE_TIME);
    private final NavigableSet<Span> dying = new TreeSet<>(BY_OFFSET);
    private final NavigableSet<Span> staleWaiting = new TreeSet<>(BY_OFFSET);
    private final Consumer<Fate.Run> settleSkipped;
    private Budget budget;
    private int reserved;
    private long nowMillis;
    private long waitingMessages;
    private long leasedMessages;

    Spans(Budget budget, Consumer<Fate.Run> settleSkipped) {
        this.budget = budget;
        this.settleSkipped = settleSkipped;
    }

    /** Whether more messages may be looked at. */
    boolean hasRoom() {
        return byStart.size() < ASSURED_SPANS || (byStart.size() < MAX_SPANS && budget.used < budget.capacity);
    }

    /** Gives the budget back. Nothing is counted from here on. */
    void discard() {
        budget.used -= byStart.size();
        reserve(0);
        budget = new Budget(0);
    }

    /** How many spans it would be fair to {@link #reserve}. */
    long fairShare() {
        return Math.max(ASSURED_SPANS, (budget.capacity - budget.used) / SHARES);
    }

    /** Counts this many against the budget, in place of the last number, for offsets that are not spans yet. */
    void reserve(int count) {
        budget.used += count - reserved;
        reserved = count;
    }

    boolean hasReserved() {
        return reserved > 0;
    }

    Lane lane(long key) {
        return lanes.computeIfAbsent(key, Lane::new);
    }

    void add(Span span) {
        byStart.put(span.start, span);
        budget.used++;
        attach(span);
        reoffer(span.lane);
    }

    /** Takes a skipped run that is in no span. */
    void skip(Fate.Run run) {
        Map.Entry<Long, Span> before = byStart.lowerEntry(run.start());
        Span span = before == null ? null : before.getValue();
        if (span != null && span.end + span.trail == run.start() && span.trail + run.size() <= MAX_TRAIL) {
            span.trail += (int) run.size();
        } else {
            settleSkipped.accept(run);
        }
    }

    void settleTrails() {
        byStart.values().forEach(this::settleTrail);
    }

    /** Says of all spans whether they have to be judged again before they go out. */
    void setStale(boolean stale) {
        staleWaiting.clear();
        for (Span span : byStart.values()) {
            span.stale = stale;
            if (stale && span.state == Span.State.WAITING) {
                staleWaiting.add(span);
            }
        }
    }

    /** Of those that wait. */
    @Nullable
    Span firstStale() {
        return staleWaiting.isEmpty() ? null : staleWaiting.first();
    }

    /** A stale span still matches, up to an offset. */
    void confirm(Span span, long end) {
        splitAt(end);
        staleWaiting.remove(span);
        span.stale = false;
    }

    private void settleTrail(Span span) {
        if (span.trail > 0) {
            settleSkipped.accept(new Fate.Run(span.end, span.end + span.trail, Fate.SKIPPED));
            span.trail = 0;
        }
    }

    long trailingBelow(long offset) {
        return byStart.headMap(offset).values().stream()
                .mapToLong(span -> Math.clamp(offset - span.end, 0, span.trail))
                .sum();
    }

    void remove(Span span) {
        settleTrail(span);
        byStart.remove(span.start);
        budget.used--;
        detach(span);
        reoffer(span.lane);
        Lane lane = span.lane;
        if (lane != null && lane.busySpans == 0 && lane.waiting.isEmpty()) {
            lanes.remove(lane.key);
        }
    }

    /** Leases a span to the pull under way, which thereby claims its lane. */
    void lease(Span span, Lease lease) {
        detach(span);
        span.state = Span.State.LEASED;
        span.lease = lease;
        Lane lane = span.lane;
        if (lane != null) {
            lane.leasedUpTo = lane.claimed ? Math.max(lane.leasedUpTo, span.end) : span.end;
            if (!lane.claimed) {
                lane.claimed = true;
                claimedLanes.add(lane);
            }
        }
        attach(span);
        reoffer(lane);
    }

    void endLease(Span span, Span.State state, Failure failure) {
        detach(span);
        span.state = state;
        span.failure = failure;
        span.lease = null;
        attach(span);
        reoffer(span.lane);
    }

    /** Whether a span is on offer ahead of its retry, only to see if it has expired. */
    boolean isEarly(Span span) {
        return span.failure.dueMillis() > nowMillis;
    }

    /** Takes an early span off offer until its first message expires. False if that time has come. */
    boolean postpone(Span span, long expireMillis) {
        detach(span);
        span.expireMillis = expireMillis;
        attach(span);
        reoffer(span.lane);
        return expireMillis > nowMillis;
    }

    /** Hands back, untried, what a lease still holds of a lane after an offset. */
    void releaseAfter(long offset, Lane lane, long leaseId) {
        for (Span span : byStart.tailMap(offset, false).values()) {
            if (lane.busySpans == 0 || span.start >= lane.leasedUpTo) {
                return;
            }
            if (lane.equals(span.lane) && span.isLeasedBy(leaseId)) {
                endLease(span, Span.State.WAITING, span.failure);
            }
        }
    }

    void endPull() {
        for (Lane lane : claimedLanes) {
            withdraw(lane);
            lane.claimed = false;
            reoffer(lane);
        }
        claimedLanes.clear();
    }

    /** Makes an offset the start of a span, if it lies within one. */
    void splitAt(long offset) {
        Map.Entry<Long, Span> before = byStart.lowerEntry(offset);
        if (before == null || before.getValue().end <= offset) {
            return;
        }
        Span head = before.getValue();
        Span tail = new Span(offset, head.end, head.lane, head.state, head.failure, head.watchesExpiry);
        tail.lease = head.lease;
        tail.stale = head.stale;
        tail.trail = head.trail;
        head.trail = 0;
        count(head, offset - head.end);
        head.end = offset;
        add(tail);
    }

    /** The spans from {@code start} up to {@code end}, cut to fit. The list is the caller's own. */
    List<Span> within(long start, long end) {
        splitAt(start);
        splitAt(end);
        return new ArrayList<>(byStart.subMap(start, end).values());
    }

    /** Puts on offer what has become due. */
    void advanceTo(long millis) {
        nowMillis = Math.max(nowMillis, millis);
        while (!delayed.isEmpty() && delayed.first().offerMillis() <= nowMillis) {
            Span due = delayed.removeFirst();
            shelfOf(due).add(due);
        }
    }

    /** The lowest span that the pull under way may take. */
    @Nullable
    Span firstOffered(boolean mayClaim) {
        Span own = openToClaimant.isEmpty() ? null : openToClaimant.first();
        Span other = open.isEmpty() || !mayClaim ? null : open.first();
        return own == null || (other != null && other.start < own.start) ? other : own;
    }

    private void attach(Span span) {
        count(span, span.end - span.start);
        Lane lane = span.lane;
        if (span.state == Span.State.DYING) {
            dying.add(span);
        } else if (span.stale && span.state == Span.State.WAITING) {
            staleWaiting.add(span);
        }
        if (span.state != Span.State.WAITING) {
            if (lane != null) {
                lane.busySpans++;
            }
        } else if (lane == null) {
            shelfOf(span).add(span);
        } else {
            lane.waiting.add(span);
        }
    }

    private void detach(Span span) {
        count(span, span.start - span.end);
        Lane lane = span.lane;
        if (span.state == Span.State.DYING) {
            dying.remove(span);
        } else if (span.stale) {
            staleWaiting.remove(span);
        }
        if (span.state != Span.State.WAITING) {
            if (lane != null) {
                lane.busySpans--;
            }
        } else if (lane == null) {
            shelfOf(span).remove(span);
        } else {
            withdraw(lane);
            lane.waiting.remove(span);
        }
    }

    private void count(Span span, long messages) {
        waitingMessages += span.state == Span.State.WAITING ? messages : 0;
        leasedMessages += span.state == Span.State.LEASED ? messages : 0;
    }

    @SuppressWarnings("ReferenceEquality")
    private void reoffer(@Nullable Lane lane) {
        if (lane == null) {
            return;
        }
        Span head = !lane.waiting.isEmpty() && (lane.busySpans == 0 || lane.claimed) ? lane.waiting.first() : null;
        if (head != lane.offered) {
            withdraw(lane);
            lane.offered = head;
            if (head != null) {
                shelfOf(head).add(head);
            }
        }
    }

    private void withdraw(Lane lane) {
        if (lane.offered != null) {
            shelfOf(lane.offered).remove(lane.offered);
            lane.offered = null;
        }
    }

    private NavigableSet<Span> shelfOf(Span offered) {
        if (offered.offerMillis() > nowMillis) {
            return delayed;
        }
        return offered.lane != null && offered.lane.claimed ? openToClaimant : open;
    }

    @Nullable
    Span at(long offset) {
        Map.Entry<Long, Span> before = byStart.floorEntry(offset);
        return before == null || before.getValue().end <= offset ? null : before.getValue();
    }

    Collection<Span> all() {
        return byStart.values();
    }

    NavigableSet<Span> dying() {
        return dying;
    }

    int openCount() {
        return open.size();
    }

    int claimedCount() {
        return claimedLanes.size();
    }

    long nextDueMillis() {
        return delayed.isEmpty() ? Long.MAX_VALUE : delayed.first().offerMillis();
    }

    long lastDueMillis() {
        return delayed.isEmpty() ? 0 : delayed.last().offerMillis();
    }

    /** The first offset in a range that waits for its retry, or else {@code end}. */
    long firstRetryWithin(long start, long end) {
        splitAt(start);
        for (Span span : byStart.subMap(start, end).values()) {
            if (span.state == Span.State.WAITING && isEarly(span)) {
                return span.start;
            }
        }
        return end;
    }

    long waitingMessages() {
        return waitingMessages;
    }

    long leasedMessages() {
        return leasedMessages;
    }
}
