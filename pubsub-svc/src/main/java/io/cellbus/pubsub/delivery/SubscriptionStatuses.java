package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.CursorStatus;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/** Works out a subscription's status from its cursors and the log. For the session's context only. */
record SubscriptionStatuses(StoredLog stored, InstantSource clock) {
    Future<SubscriptionStatus.Builder> of(Subscribed subscribed, List<Cursor> cursors) {
        List<LeaseKey> partitions = cursors.stream()
                .map(cursor -> Logs.key(subscribed.topic(), cursor.partition))
                .toList();
        return stored.startOffsets(partitions).compose(starts -> {
            SubscriptionStatus.Builder status = SubscriptionStatus.newBuilder()
                    .setCreateTime(subscribed.subscription().createTime());
            cursors.forEach(cursor -> add(cursor, starts.get(cursor.partition), status));
            List<Long> floors = status.getPartitionsList().stream()
                    .map(CursorStatus::getFloor)
                    .toList();
            return (status.getLag() == 0
                            ? Future.succeededFuture(List.of(Long.MAX_VALUE))
                            : stored.timesAt(partitions, floors))
                    .map(times -> status.setOldestAge(
                            Durations.ofMillis(Math.max(0, clock.millis() - Collections.min(times)))));
        });
    }

    /** What lies before the partition's start counts as lost even if no pull has come across it yet. */
    private static void add(Cursor cursor, long start, SubscriptionStatus.Builder status) {
        Progress progress = cursor.progress;
        long doomed = progress.unsettledBelow(start) - cursor.inFlightBelow(start);
        long lag = progress.unsettledBelow(Math.max(start, cursor.endOffset())) - doomed;
        status.setLag(status.getLag() + lag)
                .setInFlight(status.getInFlight() + cursor.inFlight())
                .setLost(status.getLost() + progress.lost() + doomed)
                .addPartitionsBuilder()
                .setPartition(cursor.partition)
                .setFloor(
                        doomed == progress.unsettledBelow(start)
                                ? progress.firstUnsettledFrom(start)
                                : progress.floor())
                .setEndOffset(cursor.endOffset())
                .setLag(lag);
    }
}
