package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.stored.FailureEntry;
import io.cellbus.pubsub.dead.DeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The durable part of a cursor: the settled offsets as ranges, and the failures of those that are not. A settled
 * offset is reopened when its parked message comes due, or its dead one is redriven.
 */
final class Progress {
    /** Offsets from some start up to {@code end} that are all unsettled and have fared alike. */
    record Stretch(long end, Failure failure) {}

    final Undelivered undelivered;
    final Skips skips = new Skips();

    private final long generation;
    private final long base;
    private final RangeSet<Long> settled = TreeRangeSet.create();
    private final RangeMap<Long, Failure> failures = TreeRangeMap.create();

    /** The unsettled offsets that came back by a redrive. */
    private final RangeSet<Long> redriven = TreeRangeSet.create();

    private final RangeSet<Long> newlySettled = TreeRangeSet.create();
    private final RangeSet<Long> newlyReopened = TreeRangeSet.create();
    private final RangeSet<Long> newlyRedriven = TreeRangeSet.create();
    private final List<FailureEntry> newFailures = new ArrayList<>();
    private Parking parking = Parking.NONE;
    private long redrivePlace;
    private boolean placesMoved;

    Progress(long generation, long base) {
        this(generation, base, new Undelivered());
    }

    private Progress(long generation, long base, Undelivered undelivered) {
        this.generation = generation;
        this.base = base;
        this.undelivered = undelivered;
        settled.add(Range.closedOpen(0L, base));
    }

    /** What a seek leaves. Redriven messages stay due, as they may be nowhere else. */
    Progress movedTo(long newGeneration, long offset) {
        Progress moved = new Progress(newGeneration, offset, undelivered);
        undelivered.forgetFrom(offset);
        moved.skips.continueFrom(skips, offset);
        moved.redrivePlace = redrivePlace;
        moved.redriven.addAll(redriven);
        moved.settled.removeAll(redriven);
        return moved;
    }

    long generation() {
        return generation;
    }

    /** Where the subscription's start or its last seek put the cursor. */
    long base() {
        return base;
    }

    void settle(long start, long end) {
        settle(Range.closedOpen(start, end));
    }

    private void settle(Range<Long> range) {
        settled.add(range);
        failures.remove(range);
        newlySettled.add(range);
        if (!redriven.isEmpty()) {
            redriven.remove(range);
        }
    }

    /** Settles unsettled offsets that are not to be delivered now. */
    void pass(Fate.Run run) {
        undelivered.add(run);
        if (run.fate() == Fate.PARKED) {
            setParking(parking.with(run));
        } else if (run.fate() == Fate.LOST) {
            setParking(parking.without(run));
        } else if (run.fate() == Fate.SKIPPED) {
            skips.add(run);
        }
        settle(run.start(), run.end());
    }

    void fail(long start, long end, Failure failure) {
        Range<Long> range = Range.closedOpen(start, end);
        failures.putCoalescing(range, failure);
        newFailures.add(entry(range, failure));
    }

    /** Makes what is settled of a range unsettled, and returns that. */
    List<Range<Long>> reopen(Range<Long> range, boolean byRedrive) {
        List<Range<Long>> reopened = List.copyOf(settled.subRangeSet(range).asRanges());
        for (Range<Long> part : reopened) {
            settled.remove(part);
            newlySettled.remove(part);
            (byRedrive ? newlyRedriven : newlyReopened).add(part);
            if (byRedrive) {
                redriven.add(part);
            }
        }
        return reopened;
    }

    Parking parking() {
        return parking;
    }

    void setParking(Parking moved) {
        placesMoved |= !moved.equals(parking);
        parking = moved;
    }

    boolean isParked(long dueMillis, long offset) {
        return offset >= base && offset < parking.below() && parking.isBefore(dueMillis, offset);
    }

    /** The messages up to this place in the partition's queue of redriven ones have been reopened. */
    long redrivePlace() {
        return redrivePlace;
    }

    void setRedrivePlace(long place) {
        placesMoved = true;
        redrivePlace = place;
    }

    boolean isRedriven(long offset) {
        return !redriven.isEmpty() && redriven.contains(offset);
    }

    /** {@code Long.MAX_VALUE} if there is none. */
    long firstRedrivenFrom(long offset) {
        return Ranges.firstFrom(offset, redriven);
    }

    RangeSet<Long> copyOfRedriven() {
        return TreeRangeSet.create(redriven);
    }

    /** Whether the letter stands: it is not redriven, and no seek has had its message delivered since. */
    boolean isDead(DeadLetter letter) {
        return letter.redrive() == 0
                && isSettled(letter.offset())
                && (letter.generation() == generation || letter.offset() < base);
    }

    boolean isSettled(long offset) {
        return settled.contains(offset);
    }

    /** Every offset below it is settled. */
    long floor() {
        return firstUnsettledFrom(0);
    }

    /** No offset from it on is settled. */
    long ceiling() {
        return settled.isEmpty() ? 0 : settled.span().upperEndpoint();
    }

    long firstUnsettledFrom(long offset) {
        Range<Long> range = settled.rangeContaining(offset);
        return range == null ? offset : range.upperEndpoint();
    }

    /** The stretch from an unsettled offset, cut at {@code limit}. */
    Stretch stretchAt(long start, long limit) {
        long end = Math.min(limit, Ranges.firstFrom(start, settled));
        for (Map.Entry<Range<Long>, Failure> next : failures.subRangeMap(Range.closedOpen(start, end))
                .asMapOfRanges()
                .entrySet()) {
            return next.getKey().contains(start)
                    ? new Stretch(next.getKey().upperEndpoint(), next.getValue())
                    : new Stretch(next.getKey().lowerEndpoint(), Failure.NONE);
        }
        return new Stretch(end, Failure.NONE);
    }

    long unsettledBelow(long end) {
        return end - Ranges.sizeBelow(end, settled);
    }

    boolean hasChanges() {
        return !newlySettled.isEmpty() || !newFailures.isEmpty() || placesMoved;
    }

    CursorEntry.Builder takeChanges() {
        return take(
                CursorEntry.newBuilder()
                        .addAllReopened(Ranges.encode(newlyReopened))
                        .addAllRedriven(Ranges.encode(newlyRedriven))
                        .addAllFailures(newFailures)
                        .addAllSettled(Ranges.encode(newlySettled)),
                false);
    }

    CursorEntry.Builder takeSnapshot() {
        CursorEntry.Builder entry = CursorEntry.newBuilder()
                .setGeneration(generation)
                .setBase(base)
                .addAllRedriven(Ranges.encode(redriven))
                .addAllSettled(Ranges.encode(settled));
        failures.asMapOfRanges().forEach((range, failure) -> entry.addFailures(entry(range, failure)));
        return take(entry, true);
    }

    private CursorEntry.Builder take(CursorEntry.Builder entry, boolean whole) {
        undelivered.takeInto(entry, whole);
        if (!parking.equals(Parking.NONE)) {
            entry.setParking(parking.toEntry());
        }
        if (skips.isInUse()) {
            entry.setSkips(skips.toEntry());
        }
        forgetChanges();
        return entry.setRedrivePlace(redrivePlace);
    }

    void replay(CursorEntry entry) {
        Ranges.decode(entry.getReopenedList(), settled::remove);
        Ranges.decode(entry.getRedrivenList(), range -> {
            settled.remove(range);
            redriven.add(range);
        });
        for (FailureEntry failed : entry.getFailuresList()) {
            fail(
                    failed.getStart(),
                    failed.getEnd(),
                    new Failure(failed.getAttempts(), failed.getDueMillis(), failed.getError(), failed.getTimedOut()));
        }
        Ranges.decode(entry.getSettledList(), this::settle);
        undelivered.replay(entry);
        skips.replay(entry.getSkips());
        parking = entry.hasParking() ? Parking.of(entry.getParking()) : Parking.NONE;
        redrivePlace = entry.getRedrivePlace();
        forgetChanges();
    }

    private void forgetChanges() {
        newlySettled.clear();
        newlyReopened.clear();
        newlyRedriven.clear();
        newFailures.clear();
        placesMoved = false;
    }

    private static FailureEntry entry(Range<Long> range, Failure failure) {
        return FailureEntry.newBuilder()
                .setStart(range.lowerEndpoint())
                .setEnd(range.upperEndpoint())
                .setAttempts(failure.attempts())
                .setDueMillis(failure.dueMillis())
                .setError(failure.error())
                .setTimedOut(failure.timedOut())
                .build();
    }
}
