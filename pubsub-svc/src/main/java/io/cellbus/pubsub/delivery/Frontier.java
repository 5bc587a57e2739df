package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.Order;
import io.cellbus.pubsub.log.LogBatch;
import java.util.List;

/**
 * Turns a cursor's unsettled offsets into spans. Every offset below {@code next} is settled, in a span or its trail, or
 * returned; from {@code next} on, only the {@link Progress} knows anything.
 */
final class Frontier {
    private final Order order;
    private final Progress progress;
    private final Spans spans;

    /** Reopened after {@code next} had passed them. */
    private final RangeSet<Long> returned = TreeRangeSet.create();

    private long next;
    private long reopenedBelow;
    private long endOffset;
    private long cut = Long.MAX_VALUE;

    Frontier(Order order, Progress progress, Spans spans) {
        this.order = order;
        this.progress = progress;
        this.spans = spans;
    }

    void logGrewTo(long offset) {
        endOffset = Math.max(endOffset, offset);
    }

    long endOffset() {
        return endOffset;
    }

    /** Nothing is admitted from the offset on. */
    void stopAt(long offset) {
        cut = offset;
    }

    void reopen(Range<Long> range, boolean byRedrive) {
        for (Range<Long> part : progress.reopen(range, byRedrive)) {
            reopenedBelow = Math.max(reopenedBelow, part.upperEndpoint());
            if (part.lowerEndpoint() < next) {
                returned.add(Range.closedOpen(part.lowerEndpoint(), Math.min(next, part.upperEndpoint())));
            }
        }
    }

    /** {@code Long.MAX_VALUE} if there is none. */
    long firstReturned() {
        long first = Ranges.firstFrom(0, returned);
        return first < cut ? first : Long.MAX_VALUE;
    }

    /** Whether any reopened offset is still to be admitted. */
    boolean hasReopened() {
        return !returned.isEmpty() || progress.firstUnsettledFrom(next) < reopenedBelow;
    }

    /** The first offset that the cursor has not met, or {@link Cursor#NOTHING}. */
    long firstNew() {
        next = progress.firstUnsettledFrom(next);
        return next < Math.min(endOffset, cut) ? next : Cursor.NOTHING;
    }

    /** No offset from it on has been met. */
    long metBelow() {
        return Math.max(next, progress.ceiling());
    }

    /** Roughly how many offsets are still to be admitted. */
    long remaining() {
        return returned.asRanges().size() + Math.max(0, Math.min(endOffset, cut) - next);
    }

    /** Admits some of the batch, from an offset that {@link #firstReturned} or {@link #firstNew} gave. */
    void admit(LogBatch batch, long from, Sieve sieve, RetryPolicy policy) {
        boolean oneSpan = order != Order.KEY && batch.isDense() && sieve.passesWhole(batch) && from >= next;
        long limit = Longs.min(cut, batch.endOffset(), oneSpan ? Long.MAX_VALUE : batch.nextMessage(from) + Sieve.STEP);
        if (from >= next) {
            next = admit(batch, from, limit, sieve, policy);
            return;
        }
        for (Range<Long> range :
                List.copyOf(returned.subRangeSet(Range.closedOpen(from, limit)).asRanges())) {
            long reached = Math.min(
                    range.upperEndpoint(), admit(batch, range.lowerEndpoint(), range.upperEndpoint(), sieve, policy));
            returned.remove(Range.closedOpen(from, reached));
            if (reached < range.upperEndpoint()) {
                return;
            }
        }
    }

    /** Returns how far it came. */
    private long admit(LogBatch batch, long from, long limit, Sieve sieve, RetryPolicy policy) {
        long at = progress.firstUnsettledFrom(from);
        while (at < limit) {
            Progress.Stretch stretch = progress.stretchAt(at, limit);
            Fate.Run run = sieve.onArrival(batch, at, stretch.end());
            if (run.fate() == Fate.UNDECIDED) {
                break;
            }
            Span.State state = policy.stateAfter(stretch.failure());
            if (run.fate() == Fate.SKIPPED) {
                spans.skip(run);
            } else if (run.fate() != Fate.DELIVERED) {
                progress.pass(run);
            } else if (order == Order.KEY) {
                addByKey(batch, run, state, stretch.failure());
            } else {
                Spans.Lane lane = order == Order.PARTITION ? spans.lane(0) : null;
                spans.add(new Span(at, run.end(), lane, state, stretch.failure(), lane != null && batch.isTimed()));
            }
            at = progress.firstUnsettledFrom(run.end());
        }
        return at;
    }

    /** Two keys with one hash share a lane, which only orders them more than needed. */
    @SuppressWarnings("ReferenceEquality")
    private void addByKey(LogBatch batch, Fate.Run run, Span.State state, Failure failure) {
        RecordReader record = batch.reader(run.start(), run.end());
        Spans.Lane current = null;
        long start = run.start();
        for (long offset = start; record.next(); offset++) {
            Spans.Lane lane = record.has(Field.KEY)
                    ? spans.lane(Hashing.farmHashFingerprint64()
                            .hashBytes(record.array(), record.start(Field.KEY), record.length(Field.KEY))
                            .asLong())
                    : null;
            if (lane != current && offset > start) {
                spans.add(new Span(start, offset, current, state, failure, batch.isTimed()));
                start = offset;
            }
            current = lane;
        }
        spans.add(new Span(start, run.end(), current, state, failure, batch.isTimed()));
    }
}
