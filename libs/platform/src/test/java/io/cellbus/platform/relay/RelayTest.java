package io.cellbus.platform.relay;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.Message;
import io.cellbus.api.stored.RelayState;
import io.cellbus.platform.dead.DeadLetterHeaders;
import io.cellbus.platform.lease.LeaseKey;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RelayTest {
    /** The topic "tN" gets each message whose offset N divides. */
    private static final List<Integer> DIVISORS = List.of(1, 2, 3, 7);

    private static final class Crash extends RuntimeException {}

    private static final class World implements Derivation {
        final Random random;
        final ModelBus bus;
        RelayState recorded = RelayState.getDefaultInstance();
        Relay relay;
        long nanos;
        String held = "";

        World(long seed) {
            random = new Random(seed);
            bus = new ModelBus(random);
            restart();
        }

        void restart() {
            relay = new Relay(
                    new Relay.Identity(new LeaseKey(1, 0), "w", "in", ModelBus.DEAD),
                    new Relay.Means(bus, this::record, new Capacity(0, 0, count -> Runnable::run), () -> nanos),
                    recorded,
                    (notes, incarnation) -> this);
        }

        private void record(RelayState state) {
            int fault = bus.faulty ? random.nextInt(30) : -1;
            if (fault != 0) {
                recorded = state;
            }
            if (fault == 0 || fault == 1) {
                throw new Crash();
            }
        }

        void step() {
            nanos += TimeUnit.MILLISECONDS.toNanos(200);
            try {
                relay.step();
            } catch (Crash e) {
                restart();
            }
        }

        void settle() {
            for (int idle = 0; idle < 20; idle++) {
                nanos += TimeUnit.SECONDS.toNanos(10);
                idle = relay.step() ? 0 : idle;
                relay.record();
            }
        }

        void publish(int count) {
            for (int i = 0; i < count; i++) {
                int key = random.nextInt(6);
                bus.publish(message -> key == 0 ? message : message.withKey("k" + key));
            }
        }

        @Override
        public long derive(Records input, long atLeast, boolean fresh, Copies copies) {
            for (int row = 0; row < input.size(); row++) {
                if (row > 0 && input.offset(row) >= atLeast && random.nextInt(25) == 0) {
                    return input.offset(row);
                }
                for (int divisor : DIVISORS) {
                    if (input.offset(row) % divisor == 0) {
                        copies.to("t" + divisor).add(row);
                        if (held.equals("t" + divisor)) {
                            copies.hold(held, row, "Held.");
                        }
                    }
                }
            }
            return input.end();
        }

        @Override
        public void prepare(long head) {}

        @Override
        public ByteString notes() {
            return ByteString.EMPTY;
        }

        @Override
        public void release(long floor) {}

        void disturb() {
            String name = random.nextInt(5) == 0 ? ModelBus.DEAD : "t" + DIVISORS.get(random.nextInt(DIVISORS.size()));
            ModelBus.Target target = bus.topic(name);
            int modulus = 2 + random.nextInt(5);
            switch (random.nextInt(9)) {
                case 0 -> target.partitions++;
                case 1 -> target.down = !target.down;
                case 2 -> target.missing = !target.missing;
                case 3 -> target.rejects = message -> offsetOf(message) % modulus == 1;
                case 4 -> target.rejects = message -> false;
                case 5 -> held = held.isEmpty() ? name : "";
                case 6 -> restart();
                default -> bus.deliverOneLate();
            }
        }

        List<Integer> offsetsIn(String topic) {
            return bus.topic(topic).stored.stream().map(RelayTest::offsetOf).toList();
        }

        List<Integer> deadFor(String topic) {
            return bus.topic(ModelBus.DEAD).stored.stream()
                    .filter(letter -> topic.equals(letter.headers().get(DeadLetterHeaders.TARGET)))
                    .map(RelayTest::offsetOf)
                    .toList();
        }

        List<Integer> owedTo(int divisor) {
            return IntStream.range(0, bus.input.size())
                    .filter(offset -> offset % divisor == 0)
                    .boxed()
                    .toList();
        }
    }

    private static int offsetOf(Message message) {
        return Integer.parseInt(message.payloadText());
    }

    @Property(tries = 300, seed = "4")
    void eachCopyIsStoredOrDeadLetteredOnceAndKeysKeepTheirOrder(@ForAll long seed) {
        World world = new World(seed);
        world.bus.faulty = true;
        for (int turn = 0; turn < 200; turn++) {
            switch (world.random.nextInt(6)) {
                case 0 -> world.publish(world.random.nextInt(12));
                case 1 -> world.disturb();
                default -> world.step();
            }
        }
        world.bus.faulty = false;
        world.held = "";
        world.bus.topics.values().forEach(target -> target.down = false);
        world.bus.topic(ModelBus.DEAD).rejects = message -> false;
        world.settle();
        IntStream.range(0, 50).forEach(late -> world.bus.deliverOneLate());

        for (int divisor : DIVISORS) {
            String topic = "t" + divisor;
            assertThat(Stream.concat(world.offsetsIn(topic).stream(), world.deadFor(topic).stream())
                            .sorted())
                    .containsExactlyElementsOf(world.owedTo(divisor));
            world.bus.topic(topic).stored.stream()
                    .filter(message -> message.key() != null)
                    .collect(Collectors.groupingBy(
                            Message::key, Collectors.mapping(RelayTest::offsetOf, Collectors.toList())))
                    .values()
                    .forEach(offsets -> assertThat(offsets).isSorted());
        }
        assertThat(world.recorded.getBacklogsList()).isEmpty();
        assertThat(world.bus.released).isEqualTo(world.bus.input.size());
        assertThat(world.recorded.getDeadLettered())
                .isEqualTo(world.offsetsIn(ModelBus.DEAD).size());
        assertThat(world.recorded.getDelivered())
                .isEqualTo(DIVISORS.stream()
                        .mapToInt(divisor -> world.offsetsIn("t" + divisor).size())
                        .sum());
    }

    @Test
    void aTargetThatRefusesForNowOrNeverAnswersDelaysOnlyItself() {
        World world = new World(1);
        world.bus.topic("t2").down = true;
        world.bus.topic("t3").silent = true;
        world.publish(200);
        IntStream.range(0, 200).forEach(turn -> world.step());

        assertThat(world.offsetsIn("t1")).isEqualTo(world.owedTo(1));
        assertThat(world.offsetsIn("t7")).isEqualTo(world.owedTo(7));
        assertThat(world.offsetsIn("t2")).isEmpty();
        assertThat(world.bus.released).isZero();

        world.bus.topic("t2").down = false;
        world.settle();
        assertThat(world.offsetsIn("t2")).isEqualTo(world.owedTo(2));
        assertThat(world.offsetsIn(ModelBus.DEAD)).isEmpty();
    }

    @Test
    void onlyTheMessagesAtFaultAreDeadLettered() {
        World world = new World(2);
        world.bus.topic("t1").partitions = 3;
        world.bus.topic("t1").rejects = message -> offsetOf(message) % 10 == 4;
        world.publish(30);
        world.settle();

        assertThat(world.deadFor("t1")).containsExactly(4, 14, 24);
        assertThat(world.bus.topic(ModelBus.DEAD).stored.getFirst().headers().values())
                .contains("SCHEMA_VIOLATION: bad 4");
        assertThat(world.offsetsIn("t1")).hasSize(27);
    }
}
