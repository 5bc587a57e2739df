package io.cellbus.pubsub.delivery;

import io.cellbus.pubsub.log.LogBatch;
import io.vertx.core.Context;
import io.vertx.core.Future;

/**
 * Runs one subscription's subjects and filter on a worker thread, since a filter can take long over a single message.
 * It takes one thread at a time. For the session's context only.
 */
final class Judge {
    private final Context context;
    private Future<Void> latest = Future.succeededFuture();

    Judge(Context context) {
        this.context = context;
    }

    /** Tells the cursor what matches from an offset on. While it is busy with other messages, it only awaits those. */
    Future<Void> screen(Cursor cursor, LogBatch batch, long offset, CursorLog log) {
        Interest interest = cursor.screen.interest();
        if (interest == null) {
            return Future.succeededFuture();
        }
        if (latest.isComplete()) {
            Excerpt excerpt = cursor.screen.excerptFrom(batch, offset, next -> log.cached(cursor, next));
            latest = judge(interest, excerpt).map(matches -> {
                cursor.screen.learn(matches);
                return null;
            });
        }
        return latest;
    }

    /** Whether the topic has the message, and the cursor does not want it. */
    Future<Boolean> rejects(Cursor cursor, long offset, CursorLog log) {
        Interest interest = cursor.screen.interest();
        if (interest == null) {
            return Future.succeededFuture(false);
        }
        return log.batchAt(cursor, offset, 0, offset)
                .compose(batch -> batch.nextMessage(offset) != offset
                        ? Future.succeededFuture(false)
                        : judge(interest, Excerpt.ofOne(batch, offset))
                                .map(matches -> matches.matched().isEmpty()));
    }

    private Future<Matches> judge(Interest interest, Excerpt excerpt) {
        return context.executeBlocking(() -> interest.judge(excerpt), false);
    }
}
