package io.cellbus.pubsub.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MergingTest {
    private static SegmentRow segment(long first, long end, long bytes) {
        return new SegmentRow(first, first, end, first, end, bytes, end - first, SegmentRow.Sharing.NOTHING, true);
    }

    @Test
    void aYearOfSmallDailySegmentsBecomesAFewAndIsRewrittenAFewTimes() {
        List<SegmentRow> cold = new ArrayList<>();
        long written = 0;
        for (int day = 0; day < 365; day++) {
            List<SegmentRow> run =
                    Merging.withSmallerBefore(cold, List.of(segment(day, day + 1, 1000)), Long.MAX_VALUE);
            long bytes = run.stream().mapToLong(SegmentRow::bytes).sum();
            cold.removeAll(run);
            cold.add(segment(run.getFirst().firstOffset(), day + 1, bytes));
            written += bytes;
            assertThat(cold).hasSizeLessThan(10);
        }
        assertThat(written).isLessThan(10 * 365 * 1000);
    }

    @Property(seed = "1", tries = 200)
    void compactionRewritesAllGarbageInRunsOfNeighbours(@ForAll long seed) {
        Random random = new Random(seed);
        List<SegmentRow> segments = LongStream.range(0, 40)
                .mapToObj(n -> segment(10 * n, 10 * n + 10, 1L << random.nextInt(26)))
                .toList();
        Set<SegmentRow> dirty =
                segments.stream().filter(_ -> random.nextInt(3) == 0).collect(Collectors.toSet());

        List<List<SegmentRow>> runs = Merging.runsToCompact(segments, segment -> dirty.contains(segment) ? 5 : 0);

        assertThat(runs.stream().flatMap(List::stream).toList())
                .containsAll(dirty)
                .doesNotHaveDuplicates()
                .isSortedAccordingTo(Comparator.comparingLong(SegmentRow::firstOffset));
        assertThat(runs).allSatisfy(run -> assertThat(segments).containsSequence(run));
    }
}
