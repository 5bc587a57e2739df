package io.cellbus.pubsub.delivery;

import io.cellbus.api.stored.ParkingEntry;

/**
 * A cursor's place in its partition's schedule, which is ordered by time and then offset. A message that lies after
 * the place is parked when the cursor meets it: it counts as settled, and so costs no memory, until the place passes
 * it.
 *
 * @param below the cursor has met every offset below it, and has parked none from it on
 * @param nextDueMillis nothing that is parked is due earlier
 */
record Parking(long below, long placeMillis, long placeOffset, long nextDueMillis) {
    static final Parking NONE = new Parking(0, 0, 0, Long.MAX_VALUE);

    boolean isBefore(long dueMillis, long offset) {
        return dueMillis > placeMillis || (dueMillis == placeMillis && offset >= placeOffset);
    }

    /** While nothing that is parked is due, the place can move on without a look at the schedule. */
    Parking caughtUpTo(long nowMillis) {
        return nextDueMillis > nowMillis && isBefore(nowMillis, Long.MAX_VALUE - 1)
                ? new Parking(below, nowMillis, Long.MAX_VALUE, nextDueMillis)
                : this;
    }

    Parking with(Fate.Run parked) {
        return new Parking(
                Math.max(below, parked.end()), placeMillis, placeOffset, Math.min(nextDueMillis, parked.dueMillis()));
    }

    Parking movedTo(long millis, long offset, long nextMillis) {
        return new Parking(below, millis, offset, nextMillis);
    }

    static Parking of(ParkingEntry entry) {
        return new Parking(entry.getBelow(), entry.getPlaceMillis(), entry.getPlaceOffset(), entry.getNextDueMillis());
    }

    ParkingEntry toEntry() {
        return ParkingEntry.newBuilder()
                .setBelow(below)
                .setPlaceMillis(placeMillis)
                .setPlaceOffset(placeOffset)
                .setNextDueMillis(nextDueMillis)
                .build();
    }
}
