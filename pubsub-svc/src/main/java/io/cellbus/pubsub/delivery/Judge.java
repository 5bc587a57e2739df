package io.cellbus.pubsub.delivery;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import io.cellbus.api.CellbusException;
import io.cellbus.platform.Futures;
import io.cellbus.platform.WorkThreads;
import io.cellbus.pubsub.log.LogBatch;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has a subscription's subjects and filter run in the {@link JudgingRoom}, a slice at a time. For the session's context
 * only.
 */
final class Judge {
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long REREAD_SECONDS = 10;

    /** Where the messages come from. */
    interface Source {
        Future<LogBatch> batchAt(Cursor cursor, long offset, int aheadBytes, long readingUpTo);

        @Nullable
        LogBatch cached(Cursor cursor, long offset);
    }

    private record Case(
            Interest interest,
            Supplier<Future<LogBatch>> reread,
            Function<LogBatch, Excerpt> excerpt,
            BooleanSupplier awaited) {}

    private final Context context;
    private final JudgingRoom room;
    private final Supplier<Executor> ordinaryTurns;
    private final Supplier<Executor> largeTurns;
    private Future<Void> latest = Future.succeededFuture();
    private volatile BooleanSupplier pullWaits = () -> false;
    private volatile @Nullable CellbusException closedBy;

    Judge(Context context, JudgingRoom room, String workspace, String subscription) {
        this.context = context;
        this.room = room;
        this.ordinaryTurns = Suppliers.memoize(() -> room.ordinary().of(workspace, subscription));
        this.largeTurns = Suppliers.memoize(() -> room.large().of(workspace, subscription));
    }

    /**
     * Tells the cursor what matches from a message on. While it is busy with other messages, it only awaits those. It
     * judges nothing if the last pull to ask is over when its turn comes.
     */
    Future<Void> screen(Cursor cursor, LogBatch batch, long offset, Source log, BooleanSupplier askerWaits) {
        Interest interest = cursor.screen.interest();
        if (interest == null) {
            return Future.succeededFuture();
        }
        pullWaits = askerWaits;
        if (latest.isComplete()) {
            Case asked = new Case(
                    interest,
                    () -> log.batchAt(cursor, offset, 0, offset),
                    read -> cursor.screen.excerptFrom(read, offset, next -> log.cached(cursor, next)),
                    () -> pullWaits.getAsBoolean());
            latest = judge(asked, batch, offset).map(matches -> {
                matches.ifPresent(cursor.screen::learn);
                return null;
            });
        }
        return latest;
    }

    /** Whether the topic has the message, and the cursor does not want it. */
    Future<Boolean> rejects(Cursor cursor, long offset, Source log) {
        Interest interest = cursor.screen.interest();
        if (interest == null) {
            return Future.succeededFuture(false);
        }
        Case asked = new Case(
                interest,
                () -> log.batchAt(cursor, offset, 0, offset),
                read -> Excerpt.ofOne(read, offset),
                () -> true);
        return asked.reread()
                .get()
                .compose(batch -> batch.nextMessage(offset) != offset
                        ? Future.succeededFuture(false)
                        : judge(asked, batch, offset)
                                .map(matches ->
                                        matches.filter(Matches::rejectsAll).isPresent()));
    }

    /** Messages that there is no room to keep while they wait are read again when their turn comes. */
    private Future<Optional<Matches>> judge(Case asked, LogBatch batch, long offset) {
        boolean large = batch.bytesOf(offset, offset + 1) > JudgingRoom.ORDINARY_BYTES;
        Excerpt excerpt = asked.excerpt().apply(batch);
        int bytes = Ints.saturatedCast(excerpt.heldBytes());
        Excerpt kept = room.waitingBytes().tryAcquire(bytes) ? excerpt : null;
        return WorkThreads.run((large ? largeTurns : ordinaryTurns).get(), () -> {
            room.waitingBytes().release(kept == null ? 0 : bytes);
            CellbusException cause = closedBy;
            if (cause != null) {
                throw cause;
            }
            if (!asked.awaited().getAsBoolean()) {
                return Optional.empty();
            }
            return Optional.of(asked.interest()
                    .judge(
                            kept == null ? readAgain(asked) : kept,
                            large ? Integer.MAX_VALUE : JudgingRoom.ORDINARY_BYTES,
                            SLICE_NANOS));
        });
    }

    private Excerpt readAgain(Case asked) {
        return Futures.await(Futures.on(context, () -> asked.reread().get().map(asked.excerpt()))
                .timeout(REREAD_SECONDS, TimeUnit.SECONDS));
    }

    /** What waits for its turn fails with the cause. */
    void close(CellbusException cause) {
        closedBy = cause;
    }
}
