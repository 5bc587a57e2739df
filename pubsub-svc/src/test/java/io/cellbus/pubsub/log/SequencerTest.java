package io.cellbus.pubsub.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.platform.lease.LeaseKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SequencerTest {
    private static final long WINDOW = 600_000;

    /** A partition whose stored rows outlive its sequencer. */
    private static final class Partition {
        final List<BatchRow> rows = new ArrayList<>();
        final List<Message> log = new ArrayList<>();
        final IdWindow.Memory memory;
        byte[] checkpoint = {};
        int offloaded;
        Sequencer sequencer;
        long now = 1_000_000;

        Partition(long idBytes) {
            memory = new IdWindow.Memory(idBytes);
            sequencer = new Sequencer(new IdWindow(memory, WINDOW), 0, 0);
        }

        AppendResult append(Producer producer, long oldestPending, List<Message> messages) {
            Sequencer.Decision decision = sequencer.sequence(
                    new Append(0, 1, List.of(batch(producer, messages)), oldestPending), EarlierIds.NONE, now);
            for (CheckedBatch checked : decision.batches()) {
                Batch batch = checked.batch();
                assertThat(decision.firstOffset()).isEqualTo(log.size());
                rows.add(new BatchRow(
                        new LeaseKey(1, 0),
                        log.size(),
                        batch.count(),
                        1,
                        decision.timeMillis(),
                        batch.producer(),
                        checked.ids(),
                        checked.scheduled(),
                        batch.storedChecksum(),
                        new Location.Inline(batch.bytes())));
                for (RecordReader record = batch.reader(); record.next(); ) {
                    log.add(record.toMessage());
                }
            }
            return decision.result();
        }

        void restart() {
            sequencer.ids().clear();
            sequencer = new Sequencer(new IdWindow(memory, WINDOW), log.size(), 0);
            sequencer.restore(ProducerCheckpoint.decode(checkpoint));
            for (int i = 0; i < rows.size(); i++) {
                BatchRow row = rows.get(i);
                sequencer.replay(
                        i < offloaded ? Producer.NONE : row.producer(),
                        row.ids(),
                        row.firstOffset(),
                        row.timeMillis(),
                        now);
            }
        }

        void offload() {
            ProducerCheckpoint producers = new ProducerCheckpoint(checkpoint);
            rows.stream()
                    .skip(offloaded)
                    .forEach(row -> producers.add(row.producer(), row.firstOffset(), row.timeMillis()));
            checkpoint = producers.encode(now);
            offloaded = rows.size();
        }
    }

    private final Partition partition = new Partition(64 * Limits.MIB);

    @Property(tries = 200, seed = "2")
    void everyMessageIsStoredOnceThroughRetriesAndRestarts(@ForAll long seed) {
        Random random = new Random(seed);
        Partition subject = new Partition(64 * Limits.MIB);
        List<Message> expected = new ArrayList<>();
        Map<String, Long> offsetOfId = new HashMap<>();
        long[] sequences = new long[3];
        for (int step = 0; step < 40; step++) {
            int who = random.nextInt(sequences.length);
            Producer producer = new Producer(who + 1, 0, sequences[who]++);
            List<Message> messages = new ArrayList<>();
            List<Long> offsets = new ArrayList<>();
            for (int i = random.nextInt(4); i >= 0; i--) {
                Message plain = Message.text(step + "/" + i);
                Message message = random.nextBoolean() ? plain.withId("id" + random.nextInt(30)) : plain;
                Long known = message.id() == null ? null : offsetOfId.putIfAbsent(message.id(), (long) expected.size());
                offsets.add(known == null ? expected.size() : known);
                if (known == null) {
                    expected.add(message);
                }
                messages.add(message);
            }
            do {
                assertThat(offsetsOf(subject.append(producer, producer.sequence(), messages), messages.size()))
                        .isEqualTo(offsets);
                if (random.nextInt(4) == 0) {
                    subject.offload();
                }
                if (random.nextInt(4) == 0) {
                    subject.restart();
                }
            } while (random.nextBoolean());
        }
        assertThat(subject.log).isEqualTo(expected);
    }

    @Property(tries = 200, seed = "3")
    void aWorkersOrDurableBatchIsStoredOnceHoweverLateItIsRepeated(@ForAll long seed, @ForAll boolean durable) {
        Random random = new Random(seed);
        Partition subject = new Partition(Limits.MIB);
        List<Long> sent = new ArrayList<>(List.of(0L));
        int epoch = 0;
        subject.append(durable ? Producer.durable(1, 0) : new Producer(-1, epoch, 0), 0, List.of(Message.text("0")));
        for (int step = 0; step < 60; step++) {
            switch (random.nextInt(5)) {
                case 0 -> subject.offload();
                case 1 -> subject.restart();
                case 2 -> subject.now += Limits.PRODUCER_MEMORY.toMillis() * 100;
                case 3 -> epoch++;
                default -> sent.add(sent.getLast() + 1 + random.nextInt(1000));
            }
            for (long sequence : List.of(sent.getLast(), sent.get(random.nextInt(sent.size())))) {
                Producer producer = durable ? Producer.durable(1, sequence) : new Producer(-1, epoch, sequence);
                subject.append(producer, sequence, List.of(Message.text("" + sequence)));
            }
        }
        assertThat(subject.log)
                .extracting(message -> Long.parseLong(message.payloadText()))
                .isEqualTo(sent);
    }

    @Test
    void onlyTheLongestSilentDurableProducerIsForgotten() {
        List<Message> one = List.of(Message.text("x"));
        for (long id = 1; id <= Limits.DURABLE_PRODUCERS; id++) {
            partition.append(Producer.durable(id, 0), 0, one);
        }
        partition.append(Producer.durable(1, 1), 0, one);
        partition.offload();
        partition.restart();
        partition.append(Producer.durable(Long.MAX_VALUE, 0), 0, one);

        assertThat(LongStream.of(1, 2, 3).filter(id -> partition.sequencer.hasStored(Producer.durable(id, 0))))
                .containsExactly(1L, 3L);
    }

    @Test
    void aClosedPartitionAnswersOnlyRetries() {
        List<Message> one = List.of(Message.text("x"));
        partition.append(new Producer(7, 0, 0), 0, one);
        partition.sequencer.setClosed(true);
        assertThat(partition.append(new Producer(7, 0, 0), 0, one).getFirstOffset())
                .isZero();
        assertRefused(Reason.NOT_FOUND, () -> partition.append(new Producer(7, 0, 1), 1, one));
        assertThat(partition.log).hasSize(1);
    }

    @Test
    void aBatchWaitsForTheOneBeforeUnlessThatWasGivenUp() {
        List<Message> one = List.of(Message.text("x"));
        partition.append(new Producer(7, 0, 0), 0, one);

        assertRefused(Reason.OUT_OF_SEQUENCE, () -> partition.append(new Producer(7, 0, 2), 1, one));
        assertThat(partition.append(new Producer(7, 0, 2), 2, one).getFirstOffset())
                .isEqualTo(1);
        assertRefused(Reason.OUT_OF_SEQUENCE, () -> partition.append(new Producer(7, 0, 1), 1, one));
        assertThat(partition.log).hasSize(2);
    }

    @Test
    void aHigherEpochFencesTheLower() {
        List<Message> one = List.of(Message.text("x"));
        partition.append(new Producer(7, 1, 0), 0, one);
        partition.append(new Producer(7, 2, 0), 0, one);
        partition.restart();

        assertRefused(Reason.PRODUCER_FENCED, () -> partition.append(new Producer(7, 1, 1), 1, one));
    }

    @Test
    void anIdIsRememberedForTheWholeWindowAndThenForgotten() {
        List<Message> one = List.of(Message.text("x").withId("a"));
        partition.append(Producer.NONE, 0, one);
        partition.now += WINDOW - 1;
        assertThat(partition.append(Producer.NONE, 0, one).getDuplicatesList()).containsExactly(true);

        partition.now += 1;
        assertThat(partition.append(Producer.NONE, 0, one).getFirstOffset()).isEqualTo(1);
        assertThat(partition.log).hasSize(2);
    }

    @Test
    void aRetryGetsTheFirstAnswerEvenAfterItsDuplicateLeftTheWindow() {
        partition.append(Producer.NONE, 0, withIds(0, 1));
        partition.now += WINDOW - 1;
        AppendResult first = partition.append(new Producer(7, 0, 0), 0, withIds(0, 3));
        partition.now += 1;

        assertThat(first.getOffsetsList()).containsExactly(0L, 1L, 2L);
        assertThat(partition.append(new Producer(7, 0, 0), 0, withIds(0, 3))).isEqualTo(first);
    }

    @Test
    void whenIdMemoryIsFullPublishesAreRefusedAndNoIdIsForgotten() {
        Partition small = new Partition(64 * Limits.KIB);
        List<Message> first = withIds(0, 1000);
        small.append(Producer.NONE, 0, first);

        assertRefused(Reason.OVERLOADED, () -> small.append(Producer.NONE, 0, withIds(1000, 2000)));
        assertThat(small.append(Producer.NONE, 0, first.subList(0, 10)).getDuplicatesList())
                .hasSize(10)
                .containsOnly(true);

        small.now += WINDOW;
        small.append(Producer.NONE, 0, withIds(1000, 2000));
        assertThat(small.log).hasSize(2000);
    }

    private static List<Message> withIds(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> Message.text("x").withId("id" + i))
                .toList();
    }

    private static CheckedBatch batch(Producer producer, List<Message> messages) {
        BatchBuilder builder = new BatchBuilder(0);
        messages.forEach(builder::add);
        return CheckedBatch.check(builder.build(Codec.LZ4, producer), 0, 1, false);
    }

    private static List<Long> offsetsOf(AppendResult result, int count) {
        return result.getOffsetsCount() > 0
                ? result.getOffsetsList()
                : IntStream.range(0, count)
                        .mapToObj(i -> result.getFirstOffset() + i)
                        .toList();
    }

    private static void assertRefused(Reason reason, ThrowingCallable call) {
        assertThatThrownBy(call).matches(failure -> CellbusException.is(failure, reason), reason.name());
    }
}
