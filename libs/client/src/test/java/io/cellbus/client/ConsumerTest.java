package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.client.transport.FakeCell;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConsumerTest {
    private static final ConsumerOptions DEFAULTS = ConsumerOptions.defaults();

    private final FakeCell cell = new FakeCell();
    private final Cellbus cellbus = Cellbus.connect(cell.url(), "token");
    private final Map<Long, Settlement> settled = new ConcurrentSkipListMap<>();
    private final CountDownLatch extensions = new CountDownLatch(3);

    @BeforeEach
    void serveSettle() {
        cell.on(SubscriptionRpcs.SETTLE, (request, call) -> call.reply(settle(request)));
    }

    @AfterEach
    void stop() {
        cellbus.close();
        cell.close();
    }

    private SettleResponse settle(SettleRequest request) {
        for (Settlement settlement : request.getSettlementsList()) {
            if (settlement.getVerdict() == Verdict.EXTEND) {
                extensions.countDown();
                continue;
            }
            for (OffsetRange range : settlement.getRangesList()) {
                LongStream.range(range.getStart(), range.getEnd()).forEach(offset -> settled.put(offset, settlement));
            }
        }
        return SettleResponse.getDefaultInstance();
    }

    /** The initial of each offset's verdict. */
    private String verdicts() {
        return settled.values().stream()
                .map(settlement -> settlement.getVerdict().name().substring(0, 1))
                .collect(Collectors.joining());
    }

    private void deliver(Order order, String keys) {
        deliver(Batches.deliveries(order).addDeliveries(Batches.delivery(0, keys)));
    }

    private void deliver(Deliveries.Builder deliveries) {
        cell.on(SubscriptionRpcs.RECEIVE, (request, call) -> {
            if (!request.getSubscription().isEmpty()) {
                call.reply(deliveries.build());
            }
        });
    }

    @Test
    void aThrowNacksAndHandsBackTheRestOfThatKey() {
        deliver(Order.KEY, "abcabc");
        cellbus.consume("s", DEFAULTS.withStopAfter(2), message -> {
                    if (message.offset() == 0) {
                        throw new IOException("The disk is full.");
                    } else if (message.offset() == 1) {
                        throw new RetryLater(Duration.ofSeconds(7));
                    }
                })
                .done()
                .join();

        assertThat(verdicts()).isEqualTo("NNARRA");
        assertThat(settled.get(0L).getError()).isEqualTo("The disk is full.");
        assertThat(settled.get(0L).hasDuration()).isFalse();
        assertThat(settled.get(1L).getDuration().getSeconds()).isEqualTo(7);
    }

    @Test
    void stopAfterIsExactWithManyThreads() {
        deliver(Order.NONE, ".".repeat(50));
        AtomicInteger handled = new AtomicInteger();
        cellbus.consume("s", DEFAULTS.withConcurrency(8).withStopAfter(20), message -> handled.incrementAndGet())
                .done()
                .join();
        assertThat(handled).hasValue(20);
        assertThat(verdicts()).isEqualTo("A".repeat(20) + "R".repeat(30));
    }

    @Test
    void aHandlerMayCloseItsOwnConsumer() {
        deliver(Order.PARTITION, "...");
        CompletableFuture<Consumer> self = new CompletableFuture<>();
        self.complete(cellbus.consume("s", message -> self.join().close()));
        self.join().done().join();
        assertThat(verdicts()).isEqualTo("ARR");
    }

    @Test
    void creditsComeBackSoALongBacklogFlowsWithinItsBound() {
        int total = 20_000;
        AtomicLong sent = new AtomicLong();
        AtomicLong handled = new AtomicLong();
        AtomicLong mostHeld = new AtomicLong();
        cell.on(SubscriptionRpcs.RECEIVE, (request, call) -> {
            int count = (int) Math.min(request.getCreditMessages(), total - sent.get());
            if (count > 0) {
                long first = sent.getAndAdd(count);
                mostHeld.accumulateAndGet(sent.get() - handled.get(), Math::max);
                call.reply(Batches.deliveries(Order.NONE)
                        .addDeliveries(Batches.delivery(first, ".".repeat(count)))
                        .build());
            }
        });
        cellbus.consume("s", DEFAULTS.withMaxMessages(300).withStopAfter(total), message -> handled.incrementAndGet())
                .done()
                .join();
        assertThat(verdicts()).isEqualTo("A".repeat(total));
        assertThat(mostHeld).hasValueLessThanOrEqualTo(300);
    }

    @Test
    void aStuckKeyThatFillsTheWindowHoldsBackOnlyItself() {
        AtomicLong sent = new AtomicLong();
        cell.on(SubscriptionRpcs.RECEIVE, (request, call) -> {
            if (sent.get() < 5 && request.getCreditMessages() > 0) {
                String keys = sent.get() == 0 ? "a".repeat(request.getCreditMessages()) : "b";
                call.reply(Batches.deliveries(Order.KEY)
                        .addDeliveries(Batches.delivery(sent.getAndAdd(keys.length()), keys))
                        .build());
            }
        });
        CountDownLatch otherKey = new CountDownLatch(1);
        cellbus.consume("s", DEFAULTS.withConcurrency(2).withStopAfter(5), message -> {
                    if (message.message().key().toStringUtf8().equals("b")) {
                        otherKey.countDown();
                    }
                    otherKey.await();
                })
                .done()
                .join();
        assertThat(verdicts()).isEqualTo("AAAAA");
    }

    @Test
    void leasesAreExtendedWhileTheHandlerWorks() {
        Deliveries.Builder deliveries = Batches.deliveries(Order.NONE).addDeliveries(Batches.delivery(0, ".."));
        deliveries.getAckTimeoutBuilder().setSeconds(0).setNanos(80_000_000);
        deliver(deliveries);
        cellbus.consume("s", DEFAULTS.withStopAfter(2), message -> extensions.await())
                .done()
                .join();
        assertThat(verdicts()).isEqualTo("AA");
    }

    @Test
    void acksOutliveAnOutageAndOnlyThoseInTimeAreConfirmed() {
        AtomicInteger streams = new AtomicInteger();
        cell.on(SubscriptionRpcs.RECEIVE, (request, call) -> {
            if (!request.getSubscription().isEmpty()) {
                call.reply(Batches.deliveries(Order.NONE)
                        .addDeliveries(Batches.delivery(streams.getAndIncrement(), "."))
                        .build());
            }
        });
        AtomicInteger settles = new AtomicInteger();
        cell.on(SubscriptionRpcs.SETTLE, (request, call) -> {
            SettleResponse.Builder response = SettleResponse.newBuilder();
            switch (settles.incrementAndGet()) {
                case 1 -> call.dropConnection();
                case 2 -> call.fail(Reason.UNAVAILABLE.because("The database is down."));
                case 3 -> call.reply(response.build());
                default -> {
                    response.addExpiredBuilder()
                            .addAllRanges(request.getSettlements(0).getRangesList());
                    call.reply(response.build());
                }
            }
        });
        List<String> confirmed = new CopyOnWriteArrayList<>();
        ConsumerOptions options = DEFAULTS.withStopAfter(2)
                .withAckListener((topic, partition, start, end) -> confirmed.add(start + "-" + end));
        cellbus.consume("s", options, message -> {}).done().join();

        assertThat(streams).hasValue(2);
        assertThat(confirmed).containsExactly("0-1");
    }

    @Test
    void nothingIsAcknowledgedWhenTheHookFails() {
        deliver(Order.NONE, "...");
        ConsumerOptions options = DEFAULTS.withBeforeAck(() -> {
            throw new IOException("Broken pipe");
        });
        assertThatThrownBy(cellbus.consume("s", options, message -> {}).done()::join)
                .hasRootCauseMessage("Broken pipe");
        assertThat(verdicts()).isEqualTo("RRR");
    }

    @Test
    void aRefusalEndsTheConsumer() {
        cell.on(SubscriptionRpcs.RECEIVE, (request, call) -> call.fail(Reason.NOT_FOUND.because("No such one.")));
        assertThatThrownBy(cellbus.consume("s", message -> {}).done()::join).hasRootCauseMessage("No such one.");
    }

    @Test
    void closeReturnsThoughTheHandlerHangsAndTheCellIsSilent() throws Exception {
        deliver(Order.NONE, "...");
        cell.on(SubscriptionRpcs.SETTLE, (request, call) -> {});
        CountDownLatch hanging = new CountDownLatch(2);
        Consumer consumer = cellbus.consume("s", DEFAULTS.withCloseTimeout(Duration.ofMillis(200)), message -> {
            hanging.countDown();
            Thread.sleep(message.offset() * Duration.ofHours(1).toMillis());
        });
        hanging.await();
        consumer.close();
        assertThatThrownBy(consumer.done()::join).hasMessageContaining("may be delivered again");
    }
}
