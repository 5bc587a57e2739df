package io.cellbus.pubsub.delivery;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Sets of offsets, as closed-open ranges. */
final class Ranges {
    private Ranges() {}

    static long sizeBelow(long end, RangeSet<Long> ranges) {
        return ranges.subRangeSet(Range.closedOpen(0L, end)).asRanges().stream()
                .mapToLong(range -> range.upperEndpoint() - range.lowerEndpoint())
                .sum();
    }

    /** {@code Long.MAX_VALUE} if there is none. */
    static long firstFrom(long offset, RangeSet<Long> ranges) {
        if (ranges.isEmpty()) {
            return Long.MAX_VALUE;
        }
        Iterator<Range<Long>> later =
                ranges.subRangeSet(Range.atLeast(offset)).asRanges().iterator();
        return later.hasNext() ? later.next().lowerEndpoint() : Long.MAX_VALUE;
    }

    /** As pairs of the distance from the end of the range before, and the length. */
    static List<Long> encode(RangeSet<Long> ranges) {
        List<Long> pairs = new ArrayList<>();
        long previousEnd = 0;
        for (Range<Long> range : ranges.asRanges()) {
            pairs.add(range.lowerEndpoint() - previousEnd);
            pairs.add(range.upperEndpoint() - range.lowerEndpoint());
            previousEnd = range.upperEndpoint();
        }
        return pairs;
    }

    static void decode(List<Long> pairs, Consumer<Range<Long>> action) {
        long end = 0;
        for (int i = 0; i < pairs.size(); i += 2) {
            long start = end + pairs.get(i);
            end = start + pairs.get(i + 1);
            action.accept(Range.closedOpen(start, end));
        }
    }
}
