package io.cellbus.pubsub.delivery;

import io.cellbus.platform.Failures;
import io.cellbus.pubsub.catalog.Subscribed;
import io.vertx.core.Future;

/** Runs a subscription's burials one at a time, and rests after one that failed. For the session's context only. */
final class Burials {
    private static final long RETRY_MILLIS = 500;

    private final Dispatchers.Shared shared;
    private final Runnable afterEach;
    private Future<?> latest = Future.succeededFuture();
    private long retryMillis;
    private String error = "";

    Burials(Dispatchers.Shared shared, Runnable afterEach) {
        this.shared = shared;
        this.afterEach = afterEach;
    }

    /** Starts one if it can. Returns when to call again, or {@code Long.MAX_VALUE} if there is no need. */
    long offer(Cursor cursor, Subscribed subscribed) {
        Span dying = cursor.firstDying();
        if (dying == null || !latest.isComplete()) {
            return Long.MAX_VALUE;
        }
        if (shared.clock().millis() < retryMillis) {
            return retryMillis;
        }
        latest = Burial.from(dying.start, cursor, subscribed, shared).andThen(moved -> {
            error = moved.succeeded()
                    ? ""
                    : Failures.explain(moved.cause()).problem().getDetail();
            retryMillis = moved.succeeded() ? 0 : shared.clock().millis() + RETRY_MILLIS;
            shared.deadLettered().increment(moved.succeeded() ? moved.result() : 0);
            shared.session().context().runOnContext(now -> afterEach.run());
        });
        return Long.MAX_VALUE;
    }

    /** Succeeds when the one under way is over, however it went. */
    Future<?> current() {
        return latest.otherwiseEmpty();
    }

    /** Why the last one failed, or empty. */
    String error() {
        return error;
    }
}
