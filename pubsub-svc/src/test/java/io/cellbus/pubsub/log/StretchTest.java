package io.cellbus.pubsub.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.pubsub.segment.Partitions;
import io.cellbus.pubsub.segment.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StretchTest {
    @Property(seed = "1", tries = 200)
    void readsCoverEveryOffsetOnceWhateverTheStartAndTheLimit(@ForAll long seed) throws IOException {
        Partitions log = new Partitions(seed, 30, 20);
        Random random = new Random(seed);
        long end = log.segments.getLast().endOffset();
        long start = random.nextBoolean() ? 0 : random.nextLong(end);
        long from = random.nextLong(end);

        List<Long> found = new ArrayList<>();
        long lost = 0;
        for (long next = from; next < end; ) {
            long wanted = Math.max(next, start);
            List<Segment> rest = log.segments.stream()
                    .filter(segment -> segment.endOffset() > wanted)
                    .toList();
            List<LogBatch> batches = new Stretch(0, start, List.of(), rest).read(log, next, 1 << random.nextInt(20));
            assertThat(batches).isNotEmpty();
            for (LogBatch batch : batches) {
                assertThat(batch.holds(next)).isTrue();
                lost += batch.wasRemoved() ? batch.endOffset() - next : 0;
                for (next = batch.nextMessage(next);
                        next < batch.endOffset();
                        next = batch.nextMessage(batch.runEnd(next))) {
                    LongStream.range(next, batch.runEnd(next)).forEach(found::add);
                }
            }
        }

        assertThat(lost).isEqualTo(Math.max(0, start - from));
        assertThat(found)
                .isEqualTo(log.entries.stream()
                        .map(Partitions.Entry::offset)
                        .filter(offset -> offset >= Math.max(from, start))
                        .toList());
    }
}
