package io.cellbus.pubsub.delivery;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.cellbus.api.stored.ParkingEntry;
import java.util.Iterator;
import java.util.Set;

/**
 * A cursor's place in its partition's schedule, which is ordered by time and then offset. A message that lies after
 * the place is parked when the cursor meets it: it counts as settled, and so costs no memory, until the place passes
 * it.
 *
 * @param below the cursor has met every offset below it, and has parked none from it on
 * @param nextDueMillis nothing that is parked is due earlier
 * @param lost offsets that were counted as lost and never parked, though the schedule may have them
 */
record Parking(long below, long placeMillis, long placeOffset, long nextDueMillis, ImmutableRangeSet<Long> lost) {
    static final Parking NONE = new Parking(0, 0, 0, Long.MAX_VALUE, ImmutableRangeSet.of());

    private static final int MAX_LOST_RANGES = 100;

    boolean isBefore(long dueMillis, long offset) {
        return dueMillis > placeMillis || (dueMillis == placeMillis && offset >= placeOffset);
    }

    /** While nothing that is parked is due, the place can move on without a look at the schedule. */
    Parking caughtUpTo(long nowMillis) {
        return nextDueMillis > nowMillis && isBefore(nowMillis, Long.MAX_VALUE - 1)
                ? new Parking(below, nowMillis, Long.MAX_VALUE, nextDueMillis, lost)
                : this;
    }

    Parking with(Fate.Run parked) {
        return new Parking(
                Math.max(below, parked.end()),
                placeMillis,
                placeOffset,
                Math.min(nextDueMillis, parked.dueMillis()),
                lost);
    }

    /** Ranges are joined while nothing is parked between them, and the lowest two when there are too many. */
    Parking without(Fate.Run removed) {
        if (removed.end() <= below) {
            return this;
        }
        RangeSet<Long> all = TreeRangeSet.create(lost);
        all.add(Range.closedOpen(nextDueMillis == Long.MAX_VALUE ? 0 : removed.start(), removed.end()));
        if (all.asRanges().size() > MAX_LOST_RANGES) {
            Iterator<Range<Long>> lowest = all.asRanges().iterator();
            all.add(lowest.next().span(lowest.next()));
        }
        return new Parking(below, placeMillis, placeOffset, nextDueMillis, ImmutableRangeSet.copyOf(all));
    }

    /** What the cursor may have parked of a range. */
    Set<Range<Long>> parkedWithin(long start, long end) {
        Range<Long> met = Range.closedOpen(start, Math.max(start, Math.min(end, below)));
        return lost.intersects(met) ? lost.complement().subRangeSet(met).asRanges() : Set.of(met);
    }

    Parking movedTo(long millis, long offset, long nextMillis) {
        return new Parking(below, millis, offset, nextMillis, lost);
    }

    static Parking of(ParkingEntry entry) {
        ImmutableRangeSet.Builder<Long> lost = ImmutableRangeSet.builder();
        Ranges.decode(entry.getLostList(), lost::add);
        return new Parking(
                entry.getBelow(),
                entry.getPlaceMillis(),
                entry.getPlaceOffset(),
                entry.getNextDueMillis(),
                lost.build());
    }

    ParkingEntry toEntry() {
        return ParkingEntry.newBuilder()
                .setBelow(below)
                .setPlaceMillis(placeMillis)
                .setPlaceOffset(placeOffset)
                .setNextDueMillis(nextDueMillis)
                .addAllLost(Ranges.encode(lost))
                .build();
    }
}
