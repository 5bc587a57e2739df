package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.stored.FailureEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The durable part of a cursor: the settled offsets as ranges, and the failures of those that are not. */
final class Progress {
    /** Offsets from some start up to {@code end} that are all unsettled and have fared alike. */
    record Stretch(long end, Failure failure) {}

    private final long generation;
    private final RangeSet<Long> settled = TreeRangeSet.create();
    private final RangeMap<Long, Failure> failures = TreeRangeMap.create();
    private final RangeSet<Long> newlySettled = TreeRangeSet.create();
    private final List<FailureEntry> newFailures = new ArrayList<>();

    private long lost;

    Progress(long generation, long startOffset) {
        this.generation = generation;
        settled.add(Range.closedOpen(0L, startOffset));
    }

    long generation() {
        return generation;
    }

    void settle(long start, long end) {
        Range<Long> range = Range.closedOpen(start, end);
        settled.add(range);
        failures.remove(range);
        newlySettled.add(range);
    }

    /** Settles unsettled offsets that will not be delivered. */
    void pass(Fate.Run run) {
        lost += run.fate() == Fate.LOST ? run.end() - run.start() : 0;
        settle(run.start(), run.end());
    }

    long lost() {
        return lost;
    }

    /** What a seek leaves: the counts go on. */
    Progress movedTo(long newGeneration, long offset) {
        Progress moved = new Progress(newGeneration, offset);
        moved.lost = lost;
        return moved;
    }

    /** Every offset below it is settled. */
    long floor() {
        return firstUnsettledFrom(0);
    }

    void fail(long start, long end, Failure failure) {
        Range<Long> range = Range.closedOpen(start, end);
        failures.putCoalescing(range, failure);
        newFailures.add(entry(range, failure));
    }

    long firstUnsettledFrom(long offset) {
        Range<Long> range = settled.rangeContaining(offset);
        return range == null ? offset : range.upperEndpoint();
    }

    /** The stretch from an unsettled offset, cut at {@code limit}. */
    Stretch stretchAt(long start, long limit) {
        Range<Long> within = Range.closedOpen(start, limit);
        long end = limit;
        for (Range<Long> next : settled.subRangeSet(within).asRanges()) {
            end = next.lowerEndpoint();
            break;
        }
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
        return end
                - settled.subRangeSet(Range.closedOpen(0L, end)).asRanges().stream()
                        .mapToLong(range -> range.upperEndpoint() - range.lowerEndpoint())
                        .sum();
    }

    boolean hasChanges() {
        return !newlySettled.isEmpty() || !newFailures.isEmpty();
    }

    CursorEntry.Builder takeChanges() {
        return take(newlySettled.asRanges(), newFailures);
    }

    CursorEntry.Builder takeSnapshot() {
        List<FailureEntry> all = new ArrayList<>();
        failures.asMapOfRanges().forEach((range, failure) -> all.add(entry(range, failure)));
        return take(settled.asRanges(), all).setGeneration(generation);
    }

    private CursorEntry.Builder take(Set<Range<Long>> ranges, List<FailureEntry> failed) {
        CursorEntry.Builder entry =
                CursorEntry.newBuilder().addAllFailures(failed).setLost(lost);
        long previousEnd = 0;
        for (Range<Long> range : ranges) {
            entry.addSettled(range.lowerEndpoint() - previousEnd)
                    .addSettled(range.upperEndpoint() - range.lowerEndpoint());
            previousEnd = range.upperEndpoint();
        }
        forgetChanges();
        return entry;
    }

    void replay(CursorEntry entry) {
        lost = entry.getLost();
        for (FailureEntry failed : entry.getFailuresList()) {
            fail(
                    failed.getStart(),
                    failed.getEnd(),
                    new Failure(failed.getAttempts(), failed.getDueMillis(), failed.getError(), failed.getTimedOut()));
        }
        long end = 0;
        for (int i = 0; i < entry.getSettledCount(); i += 2) {
            long start = end + entry.getSettled(i);
            end = start + entry.getSettled(i + 1);
            settle(start, end);
        }
        forgetChanges();
    }

    private void forgetChanges() {
        newlySettled.clear();
        newFailures.clear();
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
