package io.cellbus.pubsub.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.AppendResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The sequencers of one topic, as it gains partitions. */
class GrowingSequencersTest {
    private static final long WINDOW = 600_000;

    private record Place(int partition, long offset, boolean duplicate) {}

    private static final class GrowingTopic {
        final IdWindow.Memory memory = new IdWindow.Memory(64 * Limits.MIB);
        final List<Sequencer> partitions = new ArrayList<>();
        final List<Cut> cuts = new ArrayList<>();
        EarlierIds earlier = EarlierIds.NONE;
        long now = 1_000_000;

        GrowingTopic(int count) {
            add(count);
        }

        private void add(int count) {
            while (partitions.size() < count) {
                partitions.add(new Sequencer(new IdWindow(memory, WINDOW), 0, 0));
            }
        }

        void growTo(int count) {
            partitions.forEach(sequencer -> sequencer.seal(count));
            cuts.add(new Cut(
                    partitions.size(),
                    partitions.stream().map(Sequencer::endOffset).toList()));
            earlier = new EarlierIds(
                    List.copyOf(cuts), partitions.stream().map(Sequencer::ids).toList(), now);
            add(count);
        }

        Append appendOf(Message message, Producer producer) {
            BatchBuilder builder = new BatchBuilder(0);
            builder.add(message);
            return new Append(
                    Partitioner.partitionOf(message, partitions.size()),
                    partitions.size(),
                    List.of(CheckedBatch.trust(builder.build(Codec.NONE, producer))),
                    0);
        }

        Place store(Append append) {
            AppendResult result = partitions
                    .get(append.partition())
                    .sequence(append, earlier, now)
                    .result();
            return result.getOffsetsCount() == 0
                    ? new Place(append.partition(), result.getFirstOffset(), false)
                    : new Place(
                            result.getPartitionsCount() == 0 ? append.partition() : result.getPartitions(0),
                            result.getOffsets(0),
                            result.getDuplicates(0));
        }

        Place store(Message message) {
            return store(appendOf(message, Producer.NONE));
        }
    }

    private static Message identified(int number) {
        Message message = Message.text("m").withId("id" + number);
        return number % 2 == 0 ? message : message.withKey("k" + number % 5);
    }

    @Property(tries = 200, seed = "5")
    void repeatsAndRetriesFindTheirFirstPlaceAndLateAppendsAreRefused(@ForAll long seed) {
        Random random = new Random(seed);
        GrowingTopic topic = new GrowingTopic(1 + random.nextInt(3));
        Map<Integer, Place> firstPlaces = new HashMap<>();
        Map<Append, Place> answers = new HashMap<>();
        for (int step = 1; step <= 60; step++) {
            int number = random.nextInt(25);
            Append append = topic.appendOf(identified(number), new Producer(step, 0, 0));
            if (random.nextInt(10) == 0) {
                topic.growTo(topic.partitions.size() + 1 + random.nextInt(3));
                assertThatThrownBy(() -> topic.store(append))
                        .matches(failure -> CellbusException.is(failure, Reason.PARTITIONS_CHANGED));
                answers.forEach(
                        (retry, answer) -> assertThat(topic.store(retry)).isEqualTo(answer));
                continue;
            }
            Place place = topic.store(append);
            Place first = firstPlaces.putIfAbsent(number, place);
            assertThat(place)
                    .isEqualTo(
                            first == null
                                    ? new Place(
                                            append.partition(),
                                            topic.partitions
                                                            .get(append.partition())
                                                            .endOffset()
                                                    - 1,
                                            false)
                                    : new Place(first.partition(), first.offset(), true));
            answers.put(append, place);
        }
        assertThat(topic.partitions.stream().mapToLong(Sequencer::endOffset).sum())
                .isEqualTo(firstPlaces.size());
    }

    @Test
    void earlierIdsLastAsLongAsTheWindow() {
        GrowingTopic topic = new GrowingTopic(1);
        List<Message> messages = IntStream.range(0, 20)
                .mapToObj(GrowingSequencersTest::identified)
                .toList();
        messages.forEach(topic::store);
        topic.growTo(4);

        topic.now += WINDOW - 1;
        assertThat(messages.stream().map(topic::store)).allMatch(Place::duplicate);
        topic.now += 1;
        assertThat(messages.stream().map(topic::store)).noneMatch(Place::duplicate);
    }

    @Test
    void withoutMemoryForEarlierIdsOnlyMessagesWithIdsWait() {
        GrowingTopic topic = new GrowingTopic(1);
        topic.growTo(2);
        topic.earlier = new EarlierIds(topic.cuts, List.of(), topic.now);

        assertThatThrownBy(() -> topic.store(identified(0)))
                .matches(failure -> CellbusException.is(failure, Reason.OVERLOADED));
        assertThat(topic.store(Message.text("m").withKey("k")).offset()).isZero();
        topic.now += WINDOW;
        assertThat(topic.store(identified(0)).duplicate()).isFalse();
    }
}
