package io.cellbus.pubsub.delivery;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.Copy;
import io.cellbus.pubsub.dead.DeadLetter;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.schedule.Schedule;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's topic as its cursors read it: a redriven message that the topic no longer has comes from its dead
 * letter. It serves one pull or one burial. For the session's context only.
 */
final class CursorLog implements Judge.Source {
    private static final int LETTERS_AT_ONCE = 100;

    private final Dispatchers.Shared shared;
    private final Subscribed subscribed;

    /** The letters from the last one that was needed on, as its neighbours tend to follow. */
    private List<DeadLetter> letters = List.of();

    CursorLog(Dispatchers.Shared shared, Subscribed subscribed) {
        this.shared = shared;
        this.subscribed = subscribed;
    }

    @Override
    public Future<LogBatch> batchAt(Cursor cursor, long offset, int aheadBytes, long readingUpTo) {
        Future<LogBatch> read = shared.logs().stored().readAt(keyOf(cursor), offset, aheadBytes, readingUpTo);
        return cursor.progress.isRedriven(offset)
                ? read.compose(batch -> batch.nextMessage(offset) == offset ? read : standIn(cursor.partition, offset))
                : read;
    }

    /** Whether reading the offset would have to queue behind other readers. */
    boolean wouldQueue(Cursor cursor, long offset) {
        return shared.logs().stored().isBusy() && cached(cursor, offset) == null;
    }

    @Override
    public @Nullable LogBatch cached(Cursor cursor, long offset) {
        return shared.logs().stored().cached(keyOf(cursor), offset);
    }

    Future<Schedule.Cancellations> cancellationsFrom(Cursor cursor, long offset) {
        return shared.schedule().cancellationsFrom(keyOf(cursor), offset);
    }

    private LeaseKey keyOf(Cursor cursor) {
        return Logs.key(subscribed.topic(), cursor.partition);
    }

    /** A batch of this one offset. */
    private Future<LogBatch> standIn(int partition, long offset) {
        LogBatch lost = LogBatch.removed(offset, offset + 1);
        return letterOf(partition, offset)
                .compose(letter -> letter.isEmpty()
                        ? Future.succeededFuture(lost)
                        : shared.copies()
                                .of(letter.get())
                                .map(copy -> copy.map(found -> batchOf(found, letter.get()))
                                        .orElse(lost)));
    }

    private Future<Optional<DeadLetter>> letterOf(int partition, long offset) {
        Optional<DeadLetter> known = knownLetter(partition, offset);
        return known.isPresent()
                ? Future.succeededFuture(known)
                : shared.letters()
                        .within(subscribed.subscription().id(), partition, offset, Long.MAX_VALUE, LETTERS_AT_ONCE)
                        .map(found -> {
                            letters = found;
                            return knownLetter(partition, offset);
                        });
    }

    private Optional<DeadLetter> knownLetter(int partition, long offset) {
        return letters.stream()
                .filter(letter -> letter.partition() == partition && letter.offset() == offset)
                .findFirst();
    }

    private static LogBatch batchOf(Copy copy, DeadLetter letter) {
        BatchBuilder batch = new BatchBuilder(0, Limits.DEAD_LETTER_HEADERS_BYTES);
        batch.add(copy.original());
        return new LogBatch(
                letter.offset(), letter.epoch(), letter.timeMillis(), batch.build(Codec.NONE, Producer.NONE));
    }
}
