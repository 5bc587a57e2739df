package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import io.cellbus.client.Lane.Attempt;
import io.cellbus.client.Outbox.GivenUp;
import io.cellbus.client.Outbox.Plan;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private static final PublisherOptions SMALL = PublisherOptions.defaults().withBatchMessages(3);

    private long now;

    private Outbox outbox(PublisherOptions options, int partitions) {
        Outbox outbox = new Outbox(options, () -> now);
        outbox.lookedUp(partitions);
        return outbox;
    }

    private static List<Attempt> addAndPlan(Outbox outbox, int messages) {
        for (int i = 0; i < messages; i++) {
            outbox.add(Message.text("m"), new ReceiptFuture(false), 0);
        }
        return outbox.plan().attempts();
    }

    @Test
    void anIdleLaneSendsAtOnceAndABusyOneOnlyFullBatches() {
        Outbox outbox = outbox(SMALL, 1);
        List<Attempt> first = addAndPlan(outbox, 1);
        assertThat(first).hasSize(1);
        assertThat(addAndPlan(outbox, 2)).isEmpty();
        List<Attempt> full = addAndPlan(outbox, 2);
        assertThat(full).map(attempt -> attempt.batch().count()).containsExactly(3);

        outbox.stored(first.get(0).batch());
        outbox.stored(full.get(0).batch());
        assertThat(addAndPlan(outbox, 0))
                .map(attempt -> attempt.batch().count())
                .containsExactly(1);
    }

    @Test
    void keylessMessagesFillABatchAndThenRotate() {
        assertThat(addAndPlan(outbox(SMALL, 4), 12))
                .allMatch(attempt -> attempt.batch().count() == 3)
                .map(attempt -> attempt.batch().lane().partition())
                .containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void lingerHoldsABatchUntilItsTimeOrAFlush() {
        Outbox outbox = outbox(SMALL.withLinger(Duration.ofNanos(50)), 1);
        assertThat(addAndPlan(outbox, 1)).isEmpty();
        assertThat(outbox.plan().waitNanos()).isEqualTo(50);
        now += 50;
        outbox.stored(outbox.plan().attempts().get(0).batch());

        assertThat(addAndPlan(outbox, 1)).isEmpty();
        outbox.cut();
        assertThat(outbox.plan().attempts()).hasSize(1);
    }

    @Test
    void aPartitionHasNoMorePendingBatchesThanTheCellRemembers() {
        assertThat(addAndPlan(outbox(SMALL, 1), 3000)).hasSize(Limits.PENDING_BATCHES);
    }

    @Property(tries = 1000, seed = "7")
    void throughAnyFaultsOutcomesAreTrueAndOrderHolds(@ForAll long seed) {
        Simulation run = new Simulation(new Random(seed));
        for (int step = 0; step < 400; step++) {
            run.randomStep();
        }
        run.drain();
        run.check();
    }

    /** An outbox, a topic, and between them a link that loses, refuses and delays. */
    private final class Simulation {
        private record Answer(PendingBatch batch, AppendResult result) {}

        private final Random random;
        private final ModelTopic topic;
        private final Outbox outbox = new Outbox(SMALL.withDeliveryTimeout(Duration.ofSeconds(1)), () -> now);
        private final List<ReceiptFuture> receipts = new ArrayList<>();
        private final Queue<Attempt> outbound = new ArrayDeque<>();
        private final List<Answer> inbound = new ArrayList<>();
        private final boolean grows;
        private boolean lookingUp;

        Simulation(Random random) {
            this.random = random;
            this.topic = new ModelTopic(1 + random.nextInt(4));
            this.grows = random.nextBoolean();
        }

        void randomStep() {
            int dice = random.nextInt(100);
            if (dice < 30) {
                publish();
            } else if (dice < 50) {
                plan();
            } else if (dice < 70) {
                serve(dice < 52 ? Reason.OVERLOADED : dice < 53 ? Reason.PERMISSION_DENIED : null);
            } else if (dice < 90) {
                answer();
            } else if (dice < 92) {
                breakLink();
            } else if (dice < 93 && grows) {
                topic.growTo(topic.partitions() + 1 + random.nextInt(2));
            } else {
                now += Duration.ofMillis(random.nextInt(dice < 99 ? 50 : 900)).toNanos();
            }
        }

        private void publish() {
            Message message = Message.text(Integer.toString(receipts.size()));
            ReceiptFuture receipt = new ReceiptFuture(false);
            receipts.add(receipt);
            outbox.add(random.nextBoolean() ? message.withKey("k" + random.nextInt(5)) : message, receipt, 0);
        }

        private Plan plan() {
            Plan plan = outbox.plan();
            outbound.addAll(plan.attempts());
            lookingUp |= plan.lookUp();
            report(plan.givenUp());
            return plan;
        }

        private void serve(Reason refusal) {
            if (lookingUp) {
                lookingUp = false;
                if (refusal == null) {
                    outbox.lookedUp(topic.partitions());
                } else {
                    report(outbox.lookupFailed(refusal.because("Refused.")));
                }
            } else if (!outbound.isEmpty()) {
                Attempt attempt = outbound.remove();
                var append = attempt.toAppend("t", Codec.LZ4).build();
                inbound.add(new Answer(
                        attempt.batch(), refusal == null ? topic.append(append) : ModelTopic.refused(append, refusal)));
            }
        }

        private void answer() {
            if (inbound.isEmpty()) {
                return;
            }
            Answer answer = inbound.remove(random.nextInt(inbound.size()));
            if (answer.result().hasProblem()) {
                report(outbox.attemptFailed(
                        answer.batch(), new CellbusException(answer.result().getProblem())));
            } else if (outbox.stored(answer.batch())) {
                answer.batch().reportStored(answer.result(), violation -> {});
                outbox.release(answer.batch());
            }
        }

        private void breakLink() {
            CellbusException lost = Reason.UNAVAILABLE.because("Broke.").withStored(Stored.UNKNOWN);
            inbound.forEach(answer -> report(outbox.attemptFailed(answer.batch(), lost)));
            outbound.forEach(attempt -> report(outbox.attemptFailed(attempt.batch(), lost)));
            inbound.clear();
            outbound.clear();
        }

        private void report(List<GivenUp> givenUp) {
            for (GivenUp each : givenUp) {
                each.batch().reportFailed(each.failure());
                outbox.release(each.batch());
            }
        }

        /** With no more faults, and time moving only as far as the outbox asks. */
        void drain() {
            for (int step = 0; step < 10_000; step++) {
                long wait = plan().waitNanos();
                if (lookingUp || !outbound.isEmpty() || !inbound.isEmpty()) {
                    serve(null);
                    answer();
                } else if (wait == Long.MAX_VALUE) {
                    return;
                } else {
                    now += wait;
                }
            }
        }

        void check() {
            assertThat(outbox.bufferedBytes()).isZero();
            List<String> stored = topic.texts();
            assertThat(stored).doesNotHaveDuplicates();
            for (int number = 0; number < receipts.size(); number++) {
                String text = Integer.toString(number);
                assertThat(receipts.get(number)).isDone();
                Throwable failure =
                        receipts.get(number).handle((receipt, thrown) -> thrown).join();
                if (failure == null) {
                    Receipt receipt = receipts.get(number).join();
                    Message found = topic.log(receipt.partition()).get((int) receipt.offset());
                    assertThat(found.payloadText()).isEqualTo(text);
                } else if (((CellbusException) failure).stored() == Stored.NO) {
                    assertThat(stored).doesNotContain(text);
                }
            }
            for (int key = 0; key < 5; key++) {
                ByteString wanted = ByteString.copyFromUtf8("k" + key);
                checkOrder(topic.arrivals().stream().filter(message -> wanted.equals(message.key())));
            }
            for (int partition = 0; partition < topic.partitions() && !grows; partition++) {
                checkOrder(topic.log(partition).stream());
            }
        }

        private void checkOrder(Stream<Message> messages) {
            assertThat(messages.map(message -> Integer.valueOf(message.payloadText()))
                            .toList())
                    .isSorted();
        }
    }

    @Test
    void aBatchHasNoMoreDeliveryTimesThanTheCellTakes() {
        Outbox outbox =
                outbox(PublisherOptions.defaults().withBatchMessages(100_000).withBatchBytes(Limits.MIB), 1);
        for (int i = 0; i <= Limits.DELIVERY_TIMES; i++) {
            outbox.add(Message.text("m").withDelay(Duration.ofSeconds(1 + i)), new ReceiptFuture(false), 0);
        }
        outbox.cut();

        assertThat(outbox.plan().attempts())
                .map(attempt -> attempt.batch().count())
                .containsExactly(Limits.DELIVERY_TIMES, 1);
    }
}
