package io.cellbus.pubsub.delivery;

import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.DeadLetter;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Brings settled messages back to a subscription's cursors, a page at a time and only while they have room: parked
 * ones that have come due, and dead ones that were redriven. Both wait in the database, and a cursor saves its place
 * among them together with what it reopened, so each comes back once. For the session's context only.
 */
final class Returns {
    /** The messages of a page may lie all over the log, and each page reads their batches again. */
    private static final int ROWS_AT_ONCE = 50_000;

    private static final int MIN_ROWS_PER_PARTITION = 100;

    private final Dispatchers.Shared shared;
    private final long topicId;
    private final long subscriptionId;

    /** By partition, the last place in the queue of redriven messages that is known to be stored. */
    private final Map<Integer, Long> lastPlaces;

    private Future<Integer> enqueuing = Future.succeededFuture(0);

    Returns(Dispatchers.Shared shared, Subscribed subscribed, Map<Integer, Long> lastPlaces) {
        this.shared = shared;
        this.topicId = subscribed.topic().id();
        this.subscriptionId = subscribed.subscription().id();
        this.lastPlaces = new HashMap<>(lastPlaces);
    }

    /** Returns whether any cursor moved. No cursor may admit messages meanwhile. */
    Future<Boolean> collect(List<Cursor> cursors, long nowMillis) {
        Future<Boolean> collected = Future.succeededFuture(false);
        int most = Math.max(MIN_ROWS_PER_PARTITION, ROWS_AT_ONCE / cursors.size());
        for (Cursor cursor : cursors) {
            if (isOwed(cursor, nowMillis)) {
                collected = collected.compose(before -> Futures.repeatWhile(
                                () -> isOwed(cursor, nowMillis),
                                () -> queued(cursor) > 0
                                        ? collectRedriven(cursor, cursor.reserveReturns(most))
                                        : collectDue(cursor, nowMillis, cursor.reserveReturns(most)))
                        .map(true));
            }
        }
        return collected;
    }

    private boolean isOwed(Cursor cursor, long nowMillis) {
        return (cursor.progress.parking().nextDueMillis() <= nowMillis || queued(cursor) > 0) && cursor.takesReturns();
    }

    /** When {@link #collect} next has something for a cursor that has room now. */
    long wakeMillis(List<Cursor> cursors) {
        long millis = Long.MAX_VALUE;
        for (Cursor cursor : cursors) {
            long due = queued(cursor) > 0 ? 0 : cursor.progress.parking().nextDueMillis();
            millis = due < millis && cursor.takesReturns() ? due : millis;
        }
        return millis;
    }

    private Future<?> collectDue(Cursor cursor, long nowMillis, int most) {
        Parking parking = cursor.progress.parking();
        return shared.schedule()
                .due(
                        new LeaseKey(topicId, cursor.partition),
                        parking.placeMillis(),
                        parking.placeOffset(),
                        nowMillis,
                        most)
                .onSuccess(runs -> cursor.unpark(runs, nowMillis, most));
    }

    private Future<?> collectRedriven(Cursor cursor, int most) {
        long last = lastPlace(cursor);
        return shared.letters()
                .queuedAfter(subscriptionId, cursor.partition, cursor.progress.redrivePlace(), most)
                .onSuccess(letters -> {
                    letters.forEach(letter -> cursor.redrive(letter.offset()));
                    long reached = letters.isEmpty() ? last : letters.getLast().redrive();
                    cursor.progress.setRedrivePlace(letters.size() < most ? Math.max(last, reached) : reached);
                });
    }

    /** How many redriven messages the cursor has yet to reopen. */
    long queued(Cursor cursor) {
        return lastPlaces.isEmpty() ? 0 : lastPlace(cursor) - cursor.progress.redrivePlace();
    }

    private long lastPlace(Cursor cursor) {
        return Math.max(cursor.progress.redrivePlace(), lastPlaces.getOrDefault(cursor.partition, 0L));
    }

    /** Returns how many it queued. Calls take turns, so that places are stored in their order. */
    Future<Integer> enqueue(Cursor cursor, List<DeadLetter> letters) {
        enqueuing = enqueuing.compose(before -> {
            long place = lastPlace(cursor);
            return shared.letters()
                    .enqueue(subscriptionId, cursor.partition, place, letters)
                    .onSuccess(queued -> lastPlaces.put(cursor.partition, place + queued));
        });
        return enqueuing;
    }
}
