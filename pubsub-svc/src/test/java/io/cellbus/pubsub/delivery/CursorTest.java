package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.wire.PlainMessages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class CursorTest {
    private static final RetryPolicy POLICY = new RetryPolicy(1000, 3, 100, 150);

    private record Held(long lease, long offset, long deadline) {}

    /** A cursor with its log, journal and clock in memory. */
    private static final class Rig {
        final Order order;
        final TreeMap<Long, LogBatch> log = new TreeMap<>();
        final List<String> keys = new ArrayList<>();
        final List<CursorEntry> journal = new ArrayList<>();
        Cursor cursor;
        long now = 1;
        long lastLease;
        boolean drain;

        Rig(Order order) {
            this.order = order;
            this.cursor = new Cursor(0, order, POLICY, new Progress(1, 0), new Spans.Budget(1 << 20));
        }

        void publish(List<String> batchKeys) {
            BatchBuilder batch = new BatchBuilder(0);
            long first = keys.size();
            for (String key : batchKeys) {
                batch.add(
                        Message.text(keys.size() + " ".repeat(keys.size() % 40)).withKey(key));
                keys.add(key);
            }
            log.put(first, new LogBatch(first, 1, now, batch.build(Codec.LZ4, Producer.NONE)));
        }

        List<TopicMessage> pull(int max, int maxBytes, Selection.Prefetch prefetch, int sharers) {
            cursor.logGrewTo(keys.size());
            cursor.verdicts.advanceTo(now);
            Selection selection = new Selection(new Allowance(max, maxBytes), ++lastLease, prefetch, sharers);
            while (selection.allowance.hasRoom() && cursor.wanted() != Cursor.NOTHING) {
                cursor.take(log.floorEntry(cursor.wanted()).getValue(), selection, new Sieve(cursor, now));
            }
            selection.lease.deadlineMillis = now + POLICY.ackTimeoutMillis();
            cursor.endPull(selection.lease);
            drain = selection.drain;
            return PlainMessages.of(selection.deliveries);
        }

        List<Long> pull(int max) {
            return offsets(pull(max, Integer.MAX_VALUE, Selection.Prefetch.NEVER, 1));
        }

        void nack(long lease, long offset) {
            cursor.verdicts.nack(
                    lease, offset, offset + 1, before -> POLICY.afterNack(before, OptionalLong.empty(), "no", now));
        }

        void save(boolean whole) {
            if (whole) {
                journal.clear();
            }
            journal.add((whole ? cursor.progress.takeSnapshot() : cursor.progress.takeChanges()).build());
        }

        void restart() {
            cursor = new Cursor(0, order, POLICY, new Progress(1, 0), new Spans.Budget(1 << 20));
            journal.forEach(cursor.progress::replay);
        }

        boolean sameLane(long a, long b) {
            return order == Order.PARTITION
                    || (order == Order.KEY && keys.get((int) a).equals(keys.get((int) b)));
        }
    }

    /** What must be true of the cursor, kept per message. */
    private static final class Model {
        final Rig rig;
        final Random random;
        final Map<Long, Held> held = new HashMap<>();
        final List<Held> everHeld = new ArrayList<>();
        final Set<Long> settled = new HashSet<>();
        final Map<Long, Integer> failures = new HashMap<>();

        Model(Order order, long seed) {
            rig = new Rig(order);
            random = new Random(seed);
        }

        int pull() {
            List<TopicMessage> messages = rig.pull(
                    1 + random.nextInt(8), 1 + random.nextInt(200), Selection.Prefetch.NEVER, 1 + random.nextInt(3));
            for (TopicMessage message : messages) {
                long offset = message.getOffset();
                assertThat(message.getText().strip()).isEqualTo(Long.toString(offset));
                assertThat(settled).doesNotContain(offset);
                assertThat(held).doesNotContainKey(offset);
                assertThat(message.getAttempt())
                        .isEqualTo(failures.getOrDefault(offset, 0) + 1)
                        .isLessThanOrEqualTo(3);
                for (long other = 0; other < rig.keys.size(); other++) {
                    if (rig.sameLane(offset, other) && !settled.contains(other) && !isDying(other)) {
                        boolean inThisPull =
                                held.containsKey(other) && held.get(other).lease() == rig.lastLease;
                        assertThat(other < offset ? inThisPull : !held.containsKey(other))
                                .as("%d delivered in order with %d", offset, other)
                                .isTrue();
                    }
                }
                held.put(offset, new Held(rig.lastLease, offset, rig.now + POLICY.ackTimeoutMillis()));
                everHeld.add(held.get(offset));
            }
            return messages.size();
        }

        boolean isDying(long offset) {
            return failures.getOrDefault(offset, 0) >= POLICY.maxAttempts();
        }

        void ack(Held delivery) {
            long offset = delivery.offset();
            boolean heldByOther = held.containsKey(offset) && !held.get(offset).equals(delivery);
            boolean accepted = rig.cursor
                    .verdicts
                    .ack(delivery.lease(), offset, offset + 1)
                    .isEmpty();
            if (!isDying(offset)) {
                assertThat(accepted).isEqualTo(!heldByOther);
            }
            if (accepted) {
                held.remove(offset);
                settled.add(offset);
            }
        }

        void nack(Held delivery) {
            rig.nack(delivery.lease(), delivery.offset());
            if (held.remove(delivery.offset(), delivery)) {
                failures.merge(delivery.offset(), 1, Integer::sum);
            }
        }

        void release(Held delivery) {
            rig.cursor.verdicts.release(delivery.lease(), delivery.offset(), delivery.offset() + 1);
            held.remove(delivery.offset(), delivery);
        }

        void pass(long millis) {
            rig.now += millis;
            rig.cursor.verdicts.advanceTo(rig.now);
            for (Held delivery : List.copyOf(held.values())) {
                if (delivery.deadline() <= rig.now) {
                    held.remove(delivery.offset());
                    failures.merge(delivery.offset(), 1, Integer::sum);
                }
            }
        }

        void bury() {
            for (Span dying = rig.cursor.firstDying(); dying != null; dying = rig.cursor.firstDying()) {
                assertThat(isDying(dying.start)).isTrue();
                settled.add(dying.start);
                rig.cursor.buried(dying.start, dying.start + 1);
            }
        }

        void step() {
            int choice = random.nextInt(everHeld.isEmpty() ? 4 : 12);
            Held delivery = everHeld.isEmpty()
                    ? null
                    : everHeld.get(everHeld.size() - 1 - random.nextInt(Math.min(12, everHeld.size())));
            switch (choice) {
                case 0 ->
                    rig.publish(random.ints(1 + random.nextInt(6), 0, 4)
                            .mapToObj(key -> "k" + key)
                            .toList());
                case 1, 2, 3 -> pull();
                case 4, 5, 6 -> ack(delivery);
                case 7 -> nack(delivery);
                case 8 -> release(delivery);
                case 9 -> pass(random.nextInt(700));
                case 10 -> bury();
                default -> {
                    rig.save(random.nextBoolean());
                    if (random.nextInt(3) == 0) {
                        rig.restart();
                        held.clear();
                    }
                }
            }
            assertThat(rig.cursor.inFlight()).isEqualTo(held.size());
            assertThat(rig.cursor.progress.unsettledBelow(rig.keys.size())).isEqualTo(rig.keys.size() - settled.size());
        }
    }

    @Property(tries = 300, seed = "2")
    void keepsOrderAndSettlesEverythingOnce(@ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int order) {
        Model model = new Model(Order.forNumber(order), seed);
        for (int step = 0; step < 150; step++) {
            model.step();
        }
        for (int round = 0; round < 1000 && model.settled.size() < model.rig.keys.size(); round++) {
            model.pass(200);
            model.pull();
            List.copyOf(model.held.values()).forEach(model::ack);
            model.bury();
        }
        assertThat(model.rig.cursor.progress.firstUnsettledFrom(0)).isEqualTo(model.rig.keys.size());
    }

    @Test
    void aStuckKeyHoldsBackOnlyItself() {
        Rig rig = new Rig(Order.KEY);
        rig.publish(List.of("stuck", "stuck", "a"));
        rig.publish(List.of("stuck", "b"));

        assertThat(rig.pull(1)).containsExactly(0L);
        assertThat(rig.pull(10)).containsExactly(2L, 4L);
    }

    @Test
    void whatStoodBehindANackGoesBackWithoutLosingAnAttempt() {
        Rig rig = new Rig(Order.KEY);
        rig.publish(List.of("a", "b", "a", "a"));
        rig.pull(10);
        rig.nack(rig.lastLease, 0);
        rig.cursor.verdicts.releaseBehindNacks();
        rig.now += POLICY.minBackoffMillis();

        assertThat(rig.pull(10, 10_000, Selection.Prefetch.NEVER, 1))
                .extracting(message -> message.getOffset() + " attempt " + message.getAttempt())
                .containsExactly("0 attempt 2", "2 attempt 1", "3 attempt 1");
    }

    @Test
    void waitingConsumersShareTheKeys() {
        Rig rig = new Rig(Order.KEY);
        rig.publish(List.of("a", "b", "c", "d", "a", "b", "c", "d"));

        assertThat(offsets(rig.pull(100, 10_000, Selection.Prefetch.NEVER, 2))).containsExactly(0L, 1L, 4L, 5L);
        assertThat(rig.pull(100)).containsExactly(2L, 3L, 6L, 7L);
    }

    @Test
    void backoffDoublesUpToItsBound() {
        Rig rig = new Rig(Order.NONE);
        rig.publish(List.of("a"));
        for (long backoff : List.of(100L, 150L)) {
            assertThat(rig.pull(1)).containsExactly(0L);
            rig.nack(rig.lastLease, 0);
            rig.now += backoff - 1;
            assertThat(rig.pull(1)).isEmpty();
            rig.now += 1;
        }
        assertThat(rig.pull(1)).containsExactly(0L);
    }

    @Test
    void afterCrashesAPrefetchingConsumerGetsEachLastAttemptAlone() {
        Rig rig = new Rig(Order.NONE);
        rig.publish(List.of("poison", "innocent", "innocent"));
        for (int crash = 0; crash < 2; crash++) {
            assertThat(rig.pull(10, 10_000, Selection.Prefetch.IDLE, 1)).hasSize(3);
            rig.now += POLICY.ackTimeoutMillis();
        }

        assertThat(rig.pull(10, 10_000, Selection.Prefetch.HOLDING, 1)).isEmpty();
        assertThat(rig.drain).isTrue();
        assertThat(offsets(rig.pull(10, 10_000, Selection.Prefetch.IDLE, 1))).containsExactly(0L);
        assertThat(rig.drain).isTrue();
    }

    private static List<Long> offsets(List<TopicMessage> messages) {
        return messages.stream().map(TopicMessage::getOffset).toList();
    }
}
