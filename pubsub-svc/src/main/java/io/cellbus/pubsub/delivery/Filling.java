package io.cellbus.pubsub.delivery;

import io.cellbus.api.Limits;
import io.cellbus.api.v1.Order;
import io.cellbus.platform.Futures;
import io.cellbus.pubsub.log.LogBatch;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Fills one selection from a subscription's cursors, fetching what they ask for. */
final class Filling {
    private static final int READ_AHEAD_BYTES = 2 * Limits.MIB;

    /** For a message that has come back, whose neighbours are seldom wanted. */
    private static final int SHORT_READ_AHEAD_BYTES = 64 * Limits.KIB;

    private final CursorLog log;
    private final Judge judge;
    private final List<Cursor> cursors;
    private final Selection selection;
    private final long nowMillis;

    private final Promise<Void> filled = Promise.promise();
    private int at;
    private Sieve sieve;
    private int cursorsLeft;
    private long partitionsAllowed = Long.MAX_VALUE;
    private boolean tookFromThis;
    private @Nullable Throwable failure;

    /** Begins with the cursor at {@code first}, which should differ from pull to pull. */
    Filling(
            CursorLog log,
            Judge judge,
            Order order,
            List<Cursor> cursors,
            int first,
            Selection selection,
            long nowMillis) {
        this.log = log;
        this.judge = judge;
        this.cursors = cursors;
        this.selection = selection;
        this.nowMillis = nowMillis;
        this.at = first;
        this.sieve = new Sieve(cursors.get(first), nowMillis);
        this.cursorsLeft = cursors.size();
        if (selection.sharers > 1 && order == Order.PARTITION) {
            partitionsAllowed = selection.shareOf(cursors.stream()
                    .filter(cursor -> cursor.wanted() != Cursor.NOTHING)
                    .count());
        } else if (selection.sharers > 1 && order == Order.NONE) {
            selection.allowance.limitMessages(selection.shareOf(
                    cursors.stream().mapToLong(Cursor::available).sum()));
        }
    }

    /** Fails only if a partition could not be read and the others gave nothing. */
    Future<Void> run() {
        proceed();
        return filled.future();
    }

    private void proceed() {
        while (cursorsLeft > 0 && partitionsAllowed > 0 && selection.allowance.hasRoom() && !selection.unfinished) {
            Cursor cursor = cursors.get(at);
            Sieve.Unjudged unjudged = sieve.takeUnjudged();
            if (unjudged != null) {
                proceedAfter(Futures.attempt(
                        () -> judge.screen(cursor, unjudged.batch(), unjudged.offset(), log, selection.pullWaits)));
                return;
            }
            long offset = selection.onlySkips() ? cursor.wantedToSkip() : cursor.wanted();
            if (offset == Cursor.NOTHING) {
                nextCursor();
                continue;
            }
            if (!selection.deliveries.isEmpty() && log.wouldQueue(cursor, offset)) {
                break;
            }
            Future<LogBatch> batch = sieve.wantedCancellations() == Cursor.NOTHING
                    ? read(cursor, offset)
                    : log.cancellationsFrom(cursor, sieve.wantedCancellations())
                            .onSuccess(sieve::learn)
                            .compose(learnt -> read(cursor, offset));
            if (!batch.isComplete()) {
                batch.onComplete(loaded -> {
                    take(cursor, batch);
                    proceed();
                });
                return;
            }
            take(cursor, batch);
        }
        if (failure != null && selection.deliveries.isEmpty()) {
            filled.fail(failure);
        } else {
            filled.complete();
        }
    }

    /** A judgement that outlasts the search still reaches the cursor, for the next pull. */
    private void proceedAfter(Future<Void> judged) {
        judged.timeout(Math.max(1, selection.searchMillisLeft()), TimeUnit.MILLISECONDS)
                .onComplete(over -> {
                    if (judged.failed()) {
                        failure = judged.cause();
                        nextCursor();
                    } else {
                        selection.unfinished = !judged.isComplete() || selection.searchMillisLeft() <= 0;
                    }
                    proceed();
                });
    }

    private Future<LogBatch> read(Cursor cursor, long offset) {
        return offset < cursor.progress.parking().below() || cursor.progress.isRedriven(offset)
                ? log.batchAt(cursor, offset, SHORT_READ_AHEAD_BYTES, offset)
                : log.batchAt(cursor, offset, READ_AHEAD_BYTES, cursor.endOffset());
    }

    private void take(Cursor cursor, Future<LogBatch> batch) {
        if (batch.failed()) {
            failure = batch.cause();
            nextCursor();
            return;
        }
        Cursor.Taken taken = cursor.take(batch.result(), selection, sieve);
        tookFromThis |= taken == Cursor.Taken.SOME;
        if (taken == Cursor.Taken.HELD_BACK && tookFromThis) {
            // Looking further past keys that others hold would only delay what is already taken.
            nextCursor();
        }
    }

    private void nextCursor() {
        partitionsAllowed -= tookFromThis ? 1 : 0;
        tookFromThis = false;
        cursorsLeft--;
        at = (at + 1) % cursors.size();
        sieve = new Sieve(cursors.get(at), nowMillis);
    }
}
