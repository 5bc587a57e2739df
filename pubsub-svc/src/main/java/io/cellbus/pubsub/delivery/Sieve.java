package io.cellbus.pubsub.delivery;

import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.schedule.Schedule;
import org.jspecify.annotations.Nullable;

/** Decides the fate of one partition's messages during one pull. It does no I/O. */
final class Sieve {
    /** The most records that are looked at for one run. */
    static final int STEP = 1024;

    /** A message whose subject and filter have to be judged to go on. */
    record Unjudged(LogBatch batch, long offset) {}

    private final Progress progress;
    private final Screen screen;
    private final long nowMillis;
    private Schedule.Cancellations cancellations = Schedule.Cancellations.UNKNOWN;
    private long uncovered = Cursor.NOTHING;
    private @Nullable Unjudged unjudged;

    Sieve(Cursor cursor, long nowMillis) {
        this.progress = cursor.progress;
        this.screen = cursor.screen;
        this.nowMillis = nowMillis;
    }

    /** The offset whose cancellations are needed to go on, or {@link Cursor#NOTHING}. */
    long wantedCancellations() {
        return uncovered;
    }

    /** They must have been read after the pull's time. */
    void learn(Schedule.Cancellations found) {
        cancellations = found;
        uncovered = Cursor.NOTHING;
    }

    @Nullable
    Unjudged takeUnjudged() {
        Unjudged taken = unjudged;
        unjudged = null;
        return taken;
    }

    /** Whether all of the batch's messages are to be delivered, without a look at any. */
    boolean passesWhole(LogBatch batch) {
        return !batch.isTimed() && screen.interest() == null;
    }

    /** For offsets that the cursor has not looked at. */
    Fate.Run onArrival(LogBatch batch, long start, long limit) {
        return sift(batch, start, limit, true);
    }

    /** For offsets that were found deliverable before. */
    Fate.Run onOffer(LogBatch batch, long start, long limit) {
        return sift(batch, start, limit, false);
    }

    /** For offsets that were found deliverable under other subjects or another filter. */
    Fate.Run onChange(LogBatch batch, long start, long limit) {
        Fate.Run present = presence(batch, start, limit, progress);
        return present.fate() == Fate.DELIVERED ? byInterest(batch, present) : present;
    }

    /** By nothing but whether the batch has the messages. A redriven one is missing only if its own batch lacks it. */
    static Fate.Run presence(LogBatch batch, long start, long limit, Progress progress) {
        long message = batch.nextMessage(start);
        if (message == start) {
            return new Fate.Run(start, Math.min(limit, batch.runEnd(start)), Fate.DELIVERED);
        }
        long redriven = batch.endOffset() - batch.firstOffset() == 1 ? limit : progress.firstRedrivenFrom(start);
        return redriven == start
                ? new Fate.Run(start, start + 1, Fate.UNDECIDED)
                : new Fate.Run(
                        start,
                        Math.min(limit, Math.min(message, redriven)),
                        batch.wasRemoved() ? Fate.LOST : Fate.GONE);
    }

    private Fate.Run sift(LogBatch batch, long start, long limit, boolean arriving) {
        Fate.Run present = presence(batch, start, limit, progress);
        if (present.fate() != Fate.DELIVERED) {
            return present;
        }
        Fate.Run matched = arriving ? byInterest(batch, present) : present;
        if (matched.fate() == Fate.UNDECIDED || !batch.isTimed()) {
            return matched;
        }
        // Even an unwanted message is parked, as the schedule brings back all that lies after the cursor's place.
        Fate.Run timed = byTime(batch, start, matched.end(), arriving);
        return matched.fate() == Fate.SKIPPED && (timed.fate() == Fate.DELIVERED || timed.fate() == Fate.EXPIRED)
                ? new Fate.Run(start, timed.end(), Fate.SKIPPED)
                : timed;
    }

    private Fate.Run byInterest(LogBatch batch, Fate.Run present) {
        Fate.Run matched = screen.interest() == null ? present : screen.runAt(present.start(), present.end());
        if (matched == null) {
            unjudged = new Unjudged(batch, present.start());
            return new Fate.Run(present.start(), present.start() + 1, Fate.UNDECIDED);
        }
        return matched;
    }

    private Fate.Run byTime(LogBatch batch, long start, long limit, boolean arriving) {
        RecordReader record = batch.reader(start, Math.min(limit, start + STEP));
        record.next();
        Fate fate = fateOf(record, start, arriving);
        long dueMillis = record.deliverMillis();
        long end = start + 1;
        if (fate == Fate.UNDECIDED) {
            uncovered = start;
        } else {
            for (; record.next() && fateOf(record, end, arriving) == fate; end++) {
                dueMillis = Math.min(dueMillis, record.deliverMillis());
            }
        }
        return new Fate.Run(start, end, fate, dueMillis);
    }

    private Fate fateOf(RecordReader record, long offset, boolean arriving) {
        if (!record.isTimed() || progress.isRedriven(offset)) {
            return Fate.DELIVERED;
        }
        if (arriving && record.has(Field.DELIVERY_TIME)) {
            progress.setParking(progress.parking().caughtUpTo(nowMillis));
            if (progress.parking().isBefore(record.deliverMillis(), offset)) {
                return Fate.PARKED;
            }
            if (!cancellations.covers(offset)) {
                return Fate.UNDECIDED;
            }
            if (cancellations.offsets().contains(offset)) {
                return Fate.GONE;
            }
        }
        return record.expireMillis() <= nowMillis ? Fate.EXPIRED : Fate.DELIVERED;
    }
}
