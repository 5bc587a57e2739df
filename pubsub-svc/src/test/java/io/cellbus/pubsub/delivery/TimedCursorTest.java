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
import io.cellbus.pubsub.schedule.Schedule;
import io.cellbus.pubsub.wire.PlainMessages;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Where delivery times and expiries meet retries, removals and cuts. */
class TimedCursorTest {
    private static final RetryPolicy POLICY = new RetryPolicy(1_000_000, 5, 0, 0);
    private static final long START = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
    private static final Message KEYED = Message.text("m").withKey("k");

    private final TreeMap<Long, LogBatch> log = new TreeMap<>();
    private Cursor cursor = cursor(Order.KEY);
    private long lastLease;

    private static Cursor cursor(Order order) {
        return new Cursor(0, order, POLICY, new Progress(1, 0), new Spans.Budget(1 << 20));
    }

    private static Instant at(long millis) {
        return Instant.ofEpochMilli(START + millis);
    }

    private static Schedule.Run run(long offset, long millis) {
        return new Schedule.Run(0, offset, offset + 1, START + millis);
    }

    private long end() {
        return log.isEmpty() ? 0 : log.lastEntry().getValue().endOffset();
    }

    private void publish(Message... messages) {
        BatchBuilder batch = new BatchBuilder(0);
        Stream.of(messages).forEach(batch::add);
        log.put(end(), new LogBatch(end(), 1, START, batch.build(Codec.NONE, Producer.NONE)));
    }

    private void erase(long offset) {
        log.put(offset, LogBatch.removed(offset, offset + 1));
    }

    private List<Long> pull(long millis) {
        cursor.logGrewTo(end());
        cursor.verdicts.advanceTo(START + millis);
        Selection selection = new Selection(new Allowance(10, 10_000), ++lastLease, Selection.Prefetch.NEVER, 1);
        Sieve sieve = new Sieve(cursor, START + millis);
        sieve.learn(new Schedule.Cancellations(0, Long.MAX_VALUE, Set.of()));
        while (cursor.wanted() != Cursor.NOTHING) {
            cursor.take(log.floorEntry(cursor.wanted()).getValue(), selection, sieve);
        }
        cursor.endPull(selection.lease);
        return PlainMessages.of(selection.deliveries).stream()
                .map(TopicMessage::getOffset)
                .toList();
    }

    private void nack(long start, long end, long retryMillis) {
        cursor.verdicts.nack(
                lastLease, start, end, before -> POLICY.afterNack(before, OptionalLong.of(retryMillis), "", START));
        cursor.verdicts.releaseBehindNacks();
    }

    private void restart() {
        CursorEntry saved = cursor.progress.takeSnapshot().build();
        cursor = cursor(Order.KEY);
        cursor.progress.replay(saved);
    }

    @Test
    void aRetryStopsHoldingOthersBackWhenItExpires() {
        publish(KEYED.withExpireTime(at(10)), KEYED.withExpireTime(at(20)), KEYED);
        for (Order order : List.of(Order.KEY, Order.PARTITION)) {
            cursor = cursor(order);
            assertThat(pull(0)).containsExactly(0L, 1L, 2L);
            nack(0, 2, 600);

            assertThat(pull(9)).isEmpty();
            assertThat(cursor.verdicts.wakeMillis()).isEqualTo(START + 10);
            assertThat(pull(10)).isEmpty();
            assertThat(pull(20)).containsExactly(2L);
            assertThat(cursor.progress.undelivered.expired()).isEqualTo(2);
        }
    }

    @Test
    void aNeighboursExpiryHastensNoRetry() {
        publish(KEYED.withExpireTime(at(10)), KEYED);
        pull(0);
        nack(0, 2, 600);
        restart();

        assertThat(pull(5)).isEmpty();
        assertThat(pull(599)).isEmpty();
        assertThat(pull(600)).containsExactly(1L);
    }

    @Test
    void eachErasedPendingMessageIsLostOnce() {
        publish(KEYED.withDeliverTime(at(10)));
        pull(0);
        publish(KEYED.withDeliverTime(at(10)));
        publish(KEYED.withDeliverTime(at(10)));
        erase(0);
        erase(1);
        pull(1);
        restart();
        cursor.unpark(List.of(run(0, 10), run(1, 10), run(2, 10)), START + 10, 100);

        assertThat(pull(10)).containsExactly(2L);
        assertThat(cursor.progress.undelivered.lost()).isEqualTo(2);
    }

    @Test
    void aMessageFromBeforeACutComesBackWhileLaterOnesAreHeld() {
        publish(KEYED.withDeliverTime(at(20)), KEYED.withDeliverTime(at(10)));
        pull(0);
        cursor.stopAt(1);
        cursor.unpark(List.of(run(1, 10), run(0, 20)), START + 10, cursor.reserveReturns(100));
        assertThat(pull(10)).isEmpty();

        assertThat(cursor.takesReturns()).isTrue();
        cursor.unpark(List.of(run(0, 20)), START + 20, cursor.reserveReturns(100));
        assertThat(pull(20)).containsExactly(0L);
    }
}
