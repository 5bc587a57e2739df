package io.cellbus.pubsub.tiering;

import io.cellbus.pubsub.segment.SegmentBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Picks the neighbouring segments to rewrite as one. It does no I/O. */
final class Merging {
    /** This many small warm segments in a row are merged without waiting for the cold tier. */
    static final int MAX_SMALL_SEGMENTS = 32;

    private static final long SMALL_BYTES = SegmentBuilder.TARGET_BYTES / MAX_SMALL_SEGMENTS;

    private Merging() {}

    /** The leading segments that are neighbours, pass the test and fill about one new one. */
    static List<SegmentRow> leading(List<SegmentRow> segments, Predicate<SegmentRow> test) {
        long bytes = 0;
        int count = 0;
        for (SegmentRow segment : segments) {
            bytes += segment.bytes();
            if (!test.test(segment)
                    || (count > 0
                            && (bytes > SegmentBuilder.TARGET_BYTES
                                    || segment.firstOffset()
                                            != segments.get(count - 1).endOffset()))) {
                break;
            }
            count++;
        }
        return segments.subList(0, count);
    }

    /**
     * A run with those before it that are no more than twice what it has become. A byte is thus rewritten a
     * logarithmic number of times, and a slow partition keeps a logarithmic number of segments.
     *
     * @param maxMillis the time that the result may span, since retention frees only whole segments
     */
    static List<SegmentRow> withSmallerBefore(List<SegmentRow> before, List<SegmentRow> run, long maxMillis) {
        List<SegmentRow> merged = new ArrayList<>(run);
        long bytes = run.stream().mapToLong(SegmentRow::bytes).sum();
        for (SegmentRow earlier : before.reversed()) {
            if (earlier.bytes() > 2 * bytes
                    || bytes + earlier.bytes() > SegmentBuilder.TARGET_BYTES
                    || run.getLast().lastMillis() - earlier.firstMillis() > maxMillis) {
                break;
            }
            merged.addFirst(earlier);
            bytes += earlier.bytes();
        }
        return merged;
    }

    /** The last segments, if enough of them are small and warm; else none. */
    static List<SegmentRow> smallTail(List<SegmentRow> last) {
        boolean crowded = last.size() >= MAX_SMALL_SEGMENTS
                && last.stream().allMatch(segment -> !segment.cold() && segment.bytes() < SMALL_BYTES);
        return crowded ? last : List.of();
    }

    /** Runs that cover the segments with garbage, and take in neighbours that are small enough to be worth it. */
    static List<List<SegmentRow>> runsToCompact(List<SegmentRow> segments, ToLongFunction<SegmentRow> garbage) {
        List<List<SegmentRow>> runs = new ArrayList<>();
        List<SegmentRow> run = new ArrayList<>();
        long bytes = 0;
        for (SegmentRow segment : segments) {
            long dropped = garbage.applyAsLong(segment);
            boolean stays = dropped == 0 && segment.bytes() >= SMALL_BYTES;
            if (stays
                    || bytes >= SegmentBuilder.TARGET_BYTES / 2
                    || (!run.isEmpty() && run.getLast().cold() != segment.cold())) {
                runs.add(run);
                run = new ArrayList<>();
                bytes = 0;
            }
            if (!stays) {
                run.add(segment);
                bytes += segment.bytes() - segment.bytes() * dropped / Math.max(1, segment.messages());
            }
        }
        runs.add(run);
        runs.removeIf(candidate -> candidate.stream().mapToLong(garbage).sum() == 0);
        return runs;
    }
}
