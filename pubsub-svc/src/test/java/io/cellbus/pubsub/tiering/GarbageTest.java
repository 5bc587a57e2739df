package io.cellbus.pubsub.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.cellbus.pubsub.segment.Partitions;
import io.cellbus.pubsub.segment.Segment;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class GarbageTest {
    @Property(seed = "1", tries = 30)
    void marksTheSameMessagesHoweverManyRangesItTakes(
            @ForAll long seed, @ForAll @IntRange(min = 0, max = 4) int doublings) throws IOException {
        Partitions log = new Partitions(seed, 2000, 1000);
        Map<String, Long> latest = new HashMap<>();
        log.entries.forEach(entry -> latest.put(entry.key(), entry.offset()));

        Multiset<String> copies = HashMultiset.create(Lists.transform(log.entries, Partitions.Entry::key));

        List<Garbage.Marks> marks =
                Garbage.find(log.segments.stream().map(Segment::keys).toList(), 1 << doublings, log.reader());

        for (int i = 0; i < marks.size(); i++) {
            Garbage.Marks expected = new Garbage.Marks();
            int ordinal = 0;
            for (Partitions.Entry entry : log.entriesOf(log.segments.get(i))) {
                boolean replaced = latest.get(entry.key()) > entry.offset();
                expected.replaced().set(ordinal, replaced);
                expected.tombstones().set(ordinal, !replaced && entry.tombstone());
                expected.covering().set(ordinal++, !replaced && entry.tombstone() && copies.count(entry.key()) > 1);
            }
            assertThat(marks.get(i)).isEqualTo(expected);
        }
    }
}
