package io.cellbus.pubsub.delivery;

import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Streams;
import io.cellbus.api.v1.CursorStatus;
import io.cellbus.api.v1.DeliveryStatus;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.DeadLetter;
import io.cellbus.pubsub.dead.DeadLetterTable;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.cellbus.pubsub.schedule.Schedule;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/** Works out how a subscription stands, as a whole or with one message. For the session's context only. */
record SubscriptionStatuses(StoredLog stored, Schedule schedule, DeadLetterTable letters, InstantSource clock) {
    Future<SubscriptionStatus.Builder> of(Subscribed subscribed, List<Cursor> cursors, Returns returns) {
        List<LeaseKey> partitions = cursors.stream()
                .map(cursor -> Logs.key(subscribed.topic(), cursor.partition))
                .toList();
        SubscriptionStatus.Builder status = SubscriptionStatus.newBuilder()
                .setCreateTime(subscribed.subscription().createTime());
        return stored.startOffsets(partitions)
                .compose(starts -> {
                    cursors.forEach(
                            cursor -> add(cursor, starts.get(cursor.partition), returns.queued(cursor), status));
                    List<Schedule.View> views = cursors.stream()
                            .map(cursor -> viewOf(cursor, starts.get(cursor.partition)))
                            .toList();
                    return schedule.count(subscribed.topic().id(), views, clock.millis());
                })
                .compose(counts -> {
                    Streams.forEachPair(
                            counts.stream(), status.getPartitionsBuilderList().stream(), (count, partition) -> {
                                partition.setLag(Math.max(0, partition.getLag() + count.lagChange()));
                                status.setLag(status.getLag() + partition.getLag())
                                        .setScheduled(status.getScheduled() + count.pending());
                            });
                    return status.getLag() == 0
                            ? Future.succeededFuture(List.of(Long.MAX_VALUE))
                            : stored.timesAt(
                                    partitions, Lists.transform(status.getPartitionsList(), CursorStatus::getFloor));
                })
                .map(times ->
                        status.setOldestAge(Durations.ofMillis(Math.max(0, clock.millis() - Collections.min(times)))));
    }

    Future<DeliveryStatus> of(MessageStatus message, boolean rejected, Subscribed subscribed, Cursors cursors) {
        int partition = message.getPartition();
        long offset = message.getOffset();
        List<Long> starts =
                StoredProgress.startOffsets(subscribed.subscription().state().toByteArray());
        return letters.within(subscribed.subscription().id(), partition, offset, offset + 1, 1)
                .compose(found -> {
                    DeadLetter letter = found.isEmpty() ? null : found.getFirst();
                    Cursor cursor = cursors.all().get(partition);
                    DeliveryStatus.Builder status = new Standing(
                                    cursor,
                                    message,
                                    rejected,
                                    letter,
                                    partition < starts.size() ? starts.get(partition) : 0,
                                    cursors.policy())
                            .at(clock.millis())
                            .setSubscription(subscribed.subscription().name());
                    return letter == null || !cursor.progress.isDead(letter)
                            ? Future.succeededFuture(status.build())
                            : letters.placeOf(letter)
                                    .map(place -> place.map(status::setDeadLetter)
                                            .orElse(status)
                                            .build());
                });
    }

    /** What lies before the partition's start counts as lost even if no pull has come across it yet. */
    private static void add(Cursor cursor, long start, long queued, SubscriptionStatus.Builder status) {
        Progress progress = cursor.progress;
        RangeSet<Long> spared = progress.copyOfRedriven();
        spared.addAll(cursor.inFlightBelow(start));
        long doomed = progress.unsettledBelow(start) - Ranges.sizeBelow(start, spared) - cursor.trailingBelow(start);
        long trailing = cursor.trailingBelow(Long.MAX_VALUE);
        progress.skips.addTo(status);
        status.setInFlight(status.getInFlight() + cursor.inFlight())
                .setLost(status.getLost() + progress.undelivered.lost() + doomed)
                .setExpired(status.getExpired() + progress.undelivered.expired())
                .setSkipped(status.getSkipped() + trailing)
                .addPartitionsBuilder()
                .setPartition(cursor.partition)
                .setFloor(Math.min(Ranges.firstFrom(0, spared), progress.firstUnsettledFrom(start)))
                .setEndOffset(cursor.endOffset())
                .setLag(progress.unsettledBelow(Math.max(start, cursor.endOffset())) - doomed - trailing + queued);
    }

    private static Schedule.View viewOf(Cursor cursor, long start) {
        Progress progress = cursor.progress;
        Parking parking = progress.parking();
        return new Schedule.View(
                cursor.partition,
                Math.max(start, progress.base()),
                parking.below(),
                progress.ceiling(),
                cursor.endOffset(),
                parking.placeMillis(),
                parking.placeOffset());
    }
}
