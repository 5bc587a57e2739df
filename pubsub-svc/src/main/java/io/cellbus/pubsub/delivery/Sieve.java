package io.cellbus.pubsub.delivery;

import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.schedule.Schedule;

/** Decides the fate of one partition's messages during one pull. It does no I/O. */
final class Sieve {
    /** The most records that are looked at for one run. */
    static final int STEP = 1024;

    private final Progress progress;
    private final long nowMillis;
    private Schedule.Cancellations cancellations = Schedule.Cancellations.UNKNOWN;
    private long uncovered = Cursor.NOTHING;

    Sieve(Progress progress, long nowMillis) {
        this.progress = progress;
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

    /** For offsets that the cursor has not looked at. */
    Fate.Run onArrival(LogBatch batch, long start, long limit) {
        return sift(batch, start, limit, true);
    }

    /** For offsets that were found deliverable before. */
    Fate.Run onOffer(LogBatch batch, long start, long limit) {
        return sift(batch, start, limit, false);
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
        if (present.fate() != Fate.DELIVERED || !batch.isTimed()) {
            return present;
        }
        RecordReader record = batch.reader(start, Math.min(present.end(), start + STEP));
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
