package io.cellbus.pubsub.delivery;

import io.cellbus.expr.Faults;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** What an {@link Interest} made of an {@link Excerpt}. The bits count from {@code start}. */
record Matches(long fingerprint, long start, BitSet judged, BitSet matched, Faults faults) {
    long end() {
        return start + judged.length();
    }

    boolean rejectsAll() {
        return !judged.isEmpty() && matched.isEmpty();
    }

    /** The run from an offset that is all DELIVERED or all SKIPPED, cut at {@code limit}. Null if it is not judged. */
    Fate.@Nullable Run runAt(long offset, long limit) {
        if (offset < start || offset >= end() || !judged.get((int) (offset - start))) {
            return null;
        }
        int place = (int) (offset - start);
        if (matched.get(place)) {
            return new Fate.Run(offset, Math.min(limit, start + matched.nextClearBit(place)), Fate.DELIVERED);
        }
        int match = matched.nextSetBit(place);
        int stop = Math.min(match < 0 ? Integer.MAX_VALUE : match, judged.nextClearBit(place));
        return new Fate.Run(offset, Math.min(limit, start + stop), Fate.SKIPPED);
    }
}
