package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.pubsub.catalog.Subscribed;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The part of a subscription over a pattern that reads one topic. For the session's context only. */
final class Branch {
    final long id;
    Subscribed subscribed;
    /** The sum of its topic's end offsets, when they were last surveyed. */
    long surveyedEnds = -1;

    private long stirs;
    private @Nullable SubscriptionStatus statusAtRest;

    Branch(long id, Subscribed subscribed) {
        this.id = id;
        this.subscribed = subscribed;
    }

    String topic() {
        return subscribed.topic().name();
    }

    void stir() {
        stirs++;
        statusAtRest = null;
    }

    /** With nothing to deliver now or later, the status holds until something stirs the branch. */
    Future<SubscriptionStatus> status(Supplier<Future<SubscriptionStatus>> workOut) {
        if (statusAtRest != null) {
            return Future.succeededFuture(statusAtRest);
        }
        long stirsBefore = stirs;
        return workOut.get().onSuccess(status -> {
            if (stirs == stirsBefore && status.getLag() == 0 && status.getScheduled() == 0) {
                statusAtRest = status;
            }
        });
    }
}
