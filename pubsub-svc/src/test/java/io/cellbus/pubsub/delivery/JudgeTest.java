package io.cellbus.pubsub.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.Order;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Leases;
import io.cellbus.pubsub.log.LogBatch;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test's own thread stands in for the room's. */
class JudgeTest {
    private static final Message SMALL = Message.text("m").withSubject("yes");
    private static final Message LARGE =
            Message.text("m".repeat(JudgingRoom.ORDINARY_BYTES)).withSubject("yes");

    private final Vertx vertx = Vertx.vertx();
    private final Queue<Runnable> ordinary = new ArrayDeque<>();
    private final Queue<Runnable> large = new ArrayDeque<>();
    private final Semaphore waitingBytes = new Semaphore(Limits.MIB);
    private final Judge judge = new Judge(
            vertx.getOrCreateContext(),
            new JudgingRoom(new FairShares(ordinary::add, () -> 0), new FairShares(large::add, () -> 0), waitingBytes),
            "w",
            "s");
    private final Cursor cursor =
            new Cursor(0, Order.NONE, new RetryPolicy(1000, 10, 0, 0), new Progress(1, 0), new Spans.Budget(1 << 20));
    private final AtomicInteger reads = new AtomicInteger();

    @AfterEach
    void close() {
        Futures.await(vertx.close());
    }

    private static LogBatch batchOf(List<Message> messages) {
        BatchBuilder batch = new BatchBuilder(0);
        messages.forEach(batch::add);
        return new LogBatch(0, 1, 1, batch.build(Codec.NONE, Producer.NONE));
    }

    private Future<Void> ask(LogBatch batch, long offset, boolean pullWaits) {
        cursor.useInterest(Judging.subjects("yes"));
        Judge.Source log = new Judge.Source() {
            @Override
            public Future<LogBatch> batchAt(Cursor asking, long at, int aheadBytes, long readingUpTo) {
                reads.incrementAndGet();
                return Future.succeededFuture(batch);
            }

            @Override
            public @Nullable LogBatch cached(Cursor asking, long at) {
                return null;
            }
        };
        return Futures.await(Futures.on(
                vertx.getOrCreateContext(),
                () -> Future.succeededFuture(judge.screen(cursor, batch, offset, log, () -> pullWaits))));
    }

    private static void answer(Queue<Runnable> threads, Future<Void> asked) {
        threads.remove().run();
        Futures.await(asked);
    }

    private boolean isJudged(long offset) {
        return cursor.screen.runAt(offset, offset + 1) != null;
    }

    @Test
    void aLargeMessageIsLeftToTheThreadsForThose() {
        LogBatch batch = batchOf(List.of(SMALL, LARGE));

        answer(ordinary, ask(batch, 0, true));
        assertThat(List.of(isJudged(0), isJudged(1))).containsExactly(true, false);

        answer(large, ask(batch, 1, true));
        assertThat(isJudged(1)).isTrue();
        assertThat(reads).hasValue(0);
        assertThat(waitingBytes.availablePermits()).isEqualTo(Limits.MIB);
    }

    @Test
    void whatThereIsNoRoomToKeepIsReadAgain() {
        answer(large, ask(batchOf(Collections.nCopies(20, LARGE)), 0, true));

        assertThat(isJudged(0)).isTrue();
        assertThat(reads).hasValue(1);
        assertThat(waitingBytes.availablePermits()).isEqualTo(Limits.MIB);
    }

    @Test
    void nothingIsJudgedForAPullThatIsOver() {
        answer(ordinary, ask(batchOf(List.of(SMALL)), 0, false));

        assertThat(isJudged(0)).isFalse();
        assertThat(waitingBytes.availablePermits()).isEqualTo(Limits.MIB);
    }

    @Test
    void norForADeletedSubscription() {
        Future<Void> asked = ask(batchOf(List.of(SMALL)), 0, true);
        judge.close(Leases.deleted());

        assertThatThrownBy(() -> answer(ordinary, asked)).hasMessageContaining("deleted");
        assertThat(isJudged(0)).isFalse();
    }

    @Test
    void aSliceEndsWhenItsTimeIsUp() {
        Excerpt excerpt = Excerpt.of(batchOf(Collections.nCopies(1000, SMALL)), 0, 1000, cursor.progress, next -> null);

        Matches first = Objects.requireNonNull(Judging.subjects("yes")).judge(excerpt, Integer.MAX_VALUE, 0);

        assertThat(first.end()).isOne();
    }
}
