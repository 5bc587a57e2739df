package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.cellbus.api.stored.CursorEntry;

/** How many messages a cursor lost or let expire, and which of them expired lately. It is part of the progress. */
final class Undelivered {
    private static final int MAX_EXPIRED_RANGES = 1000;

    private final RangeSet<Long> expiredOffsets = TreeRangeSet.create();
    private final RangeSet<Long> newlyExpired = TreeRangeSet.create();
    private long knownFrom;
    private long lost;
    private long expired;
    private long unreportedLost;

    void add(Fate.Run run) {
        if (run.fate() == Fate.LOST) {
            lost += run.size();
            unreportedLost += run.size();
        } else if (run.fate() == Fate.EXPIRED) {
            expired += run.size();
            newlyExpired.add(Range.closedOpen(run.start(), run.end()));
            remember(Range.closedOpen(run.start(), run.end()));
        }
    }

    private void remember(Range<Long> range) {
        expiredOffsets.add(range);
        if (expiredOffsets.asRanges().size() > MAX_EXPIRED_RANGES) {
            Range<Long> lowest = expiredOffsets.asRanges().iterator().next();
            expiredOffsets.remove(lowest);
            knownFrom = Math.max(knownFrom, lowest.upperEndpoint());
        }
    }

    /** For a seek: the counts go on, and what is delivered afresh has not expired yet. */
    void forgetFrom(long offset) {
        expiredOffsets.remove(Range.atLeast(offset));
        knownFrom = Math.min(knownFrom, offset);
    }

    long lost() {
        return lost;
    }

    long expired() {
        return expired;
    }

    /** How many were found lost since the last call. */
    long takeUnreportedLost() {
        long taken = unreportedLost;
        unreportedLost = 0;
        return taken;
    }

    boolean hasExpired(long offset) {
        return expiredOffsets.contains(offset);
    }

    /** Whether {@link #hasExpired} can still tell. */
    boolean knows(long offset) {
        return offset >= knownFrom;
    }

    void takeInto(CursorEntry.Builder entry, boolean whole) {
        entry.setLost(lost)
                .setExpired(expired)
                .setExpiredKnownFrom(knownFrom)
                .addAllExpiredOffsets(Ranges.encode(whole ? expiredOffsets : newlyExpired));
        newlyExpired.clear();
    }

    void replay(CursorEntry entry) {
        lost = entry.getLost();
        expired = entry.getExpired();
        knownFrom = Math.max(knownFrom, entry.getExpiredKnownFrom());
        Ranges.decode(entry.getExpiredOffsetsList(), this::remember);
    }
}
