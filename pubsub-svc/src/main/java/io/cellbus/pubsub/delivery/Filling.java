package io.cellbus.pubsub.delivery;

import io.cellbus.api.Limits;
import io.cellbus.api.v1.Order;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills one selection from a subscription's cursors, fetching the batches that they ask for. */
final class Filling {
    private static final int READ_AHEAD_BYTES = 2 * Limits.MIB;

    private final Logs logs;
    private final long topicId;
    private final List<Cursor> cursors;
    private final Selection selection;
    private final Promise<Void> filled = Promise.promise();
    private int at;
    private int cursorsLeft;
    private long partitionsAllowed = Long.MAX_VALUE;
    private boolean tookFromThis;
    private @Nullable Throwable failure;

    /** Begins with the cursor at {@code first}, which should differ from pull to pull. */
    Filling(Logs logs, long topicId, Order order, List<Cursor> cursors, int first, Selection selection) {
        this.logs = logs;
        this.topicId = topicId;
        this.cursors = cursors;
        this.selection = selection;
        this.at = first;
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
        while (cursorsLeft > 0 && partitionsAllowed > 0 && selection.allowance.hasRoom()) {
            Cursor cursor = cursors.get(at);
            long offset = cursor.wanted();
            if (offset == Cursor.NOTHING) {
                nextCursor();
                continue;
            }
            LeaseKey partition = new LeaseKey(topicId, cursor.partition);
            if (!selection.deliveries.isEmpty()
                    && logs.stored().isBusy()
                    && logs.stored().cached(partition, offset) == null) {
                break;
            }
            Future<LogBatch> batch = logs.stored().readAt(partition, offset, READ_AHEAD_BYTES, cursor.endOffset());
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

    private void take(Cursor cursor, Future<LogBatch> batch) {
        long passedBefore = selection.passed;
        if (batch.failed()) {
            failure = batch.cause();
            nextCursor();
        } else if (cursor.take(batch.result(), selection)) {
            tookFromThis = true;
        } else if (tookFromThis && selection.passed == passedBefore) {
            // Looking further past keys that others hold would only delay what is already taken.
            nextCursor();
        }
    }

    private void nextCursor() {
        partitionsAllowed -= tookFromThis ? 1 : 0;
        tookFromThis = false;
        cursorsLeft--;
        at = (at + 1) % cursors.size();
    }
}
