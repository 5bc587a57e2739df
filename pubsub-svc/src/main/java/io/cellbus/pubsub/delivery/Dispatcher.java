package io.cellbus.pubsub.delivery;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.api.v1.Verdict;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A subscription that this replica owns: it connects the cursors to the log, the journal, the clock and the waiting
 * pulls. Leases live only in memory, so a new owner delivers all that is unsettled. For the session's context only.
 */
final class Dispatcher implements Leases.Owned, PullQueue.Source {
    private static final long MIN_TIMER_MILLIS = 10;
    private static final long RETRY_MILLIS = 500;
    private static final long NEVER = Long.MAX_VALUE;

    private final Dispatchers.Shared shared;
    private final Vertx vertx;
    private final List<LeaseKey> partitions;
    private final Cursors cursors;
    private final Journal.Book book;
    private final PullQueue pulls;
    private final Removals removals;

    /** How far each epoch of the topic is known to reach; a ticket for more is from a history that was lost. */
    private final Map<Long, Long> epochEnds;

    private final BitSet watched = new BitSet();
    private Subscribed subscribed;
    private int firstCursor;
    private long timer = -1;
    private long timerMillis = NEVER;
    private Future<?> burial = Future.succeededFuture();
    private long burialRetryMillis;
    private String burialError = "";
    private @Nullable CellbusException closedBy;

    Dispatcher(Dispatchers.Shared shared, Subscribed subscribed, Journal.History history, Map<Long, Long> epochEnds) {
        this.shared = shared;
        this.vertx = shared.session().context().owner();
        this.subscribed = subscribed;
        this.partitions = Logs.keys(subscribed.topic());
        this.cursors = new Cursors(subscribed, history.entries(), shared.spanBudget());
        this.book = shared.journal().open(history, cursors);
        this.pulls = new PullQueue(shared.session().context(), this);
        this.removals = new Removals(
                shared.session(), shared.logs().stored(), subscribed.topic().id());
        this.epochEnds = epochEnds;
    }

    Dispatcher use(Subscribed latest) {
        if (latest.subscription().version() > subscribed.subscription().version()) {
            subscribed = latest;
            cursors.usePolicy(RetryPolicy.of(latest.spec()));
        }
        return this;
    }

    Future<Deliveries> pull(PullBatchesRequest request, Future<Void> abandoned) {
        return pulls.add(request, abandoned);
    }

    @Override
    public Future<Deliveries> fill(Selection selection) {
        return removals.tell(cursors.all(), now())
                .compose(told -> refreshEnds())
                .compose(ends -> {
                    List<Cursor> current = List.copyOf(cursors.all());
                    advanceClock();
                    firstCursor = (firstCursor + 1) % current.size();
                    return new Filling(
                                    shared.logs(),
                                    subscribed.topic().id(),
                                    subscribed.spec().getOrder(),
                                    current,
                                    firstCursor,
                                    selection)
                            .run()
                            .andThen(filled -> endPull(selection, current))
                            // A replica that was paused past its lease must not hand out what its successor may have
                            // settled.
                            .compose(filled -> shared.session().isLive()
                                    ? Future.succeededFuture(deliveriesOf(selection, current))
                                    : Leases.notOwner());
                });
    }

    private void endPull(Selection selection, List<Cursor> used) {
        if (!selection.deliveries.isEmpty()) {
            selection.lease.deadlineMillis = now() + cursors.policy().ackTimeoutMillis();
        }
        used.forEach(cursor -> cursor.endPull(selection.lease));
        afterChange();
    }

    private Deliveries deliveriesOf(Selection selection, List<Cursor> used) {
        Deliveries.Builder deliveries = Deliveries.newBuilder()
                .setOrder(subscribed.spec().getOrder())
                .setAckTimeout(subscribed.spec().getAckTimeout())
                .setBytes(selection.allowance.bytesTaken())
                .setDrain(selection.drain);
        used.forEach(cursor -> deliveries.setLost(deliveries.getLost() + cursor.takeLost()));
        for (Delivery delivery : selection.deliveries) {
            // A seek while the pull was being filled voids what it took.
            if (used.get(delivery.getPartition()).equals(cursors.all().get(delivery.getPartition()))) {
                deliveries.addDeliveries(delivery);
                epochEnds.merge(
                        delivery.getBatch().getEpoch(),
                        delivery.getRangesList().getLast().getEnd(),
                        Math::max);
                delivery.getRangesList()
                        .forEach(range -> shared.delivered().increment((double) range.getEnd() - range.getStart()));
            }
        }
        return deliveries.build();
    }

    @Override
    public void watch() {
        for (Cursor cursor : cursors.all()) {
            int partition = cursor.partition;
            if (!watched.get(partition)) {
                watched.set(partition);
                shared.logs()
                        .await(subscribed.topic(), partition, cursor.endOffset(), Limits.WAIT.toMillis())
                        .onSuccess(grown -> lookAgainAt(partition))
                        .onFailure(failure -> vertx.setTimer(RETRY_MILLIS, again -> lookAgainAt(partition)));
            }
        }
    }

    private void lookAgainAt(int partition) {
        watched.clear(partition);
        pulls.serve();
    }

    Future<SettleResponse> settle(SettleRequest request) {
        Settlements settlements = new Settlements(request, subscribed);
        advanceClock();
        SettleResponse response = settlements.applyTo(cursors, epochEnds, now());
        shared.acknowledged().increment((double) settlements.count(Verdict.ACK));
        afterChange();
        pulls.serve();
        // Whoever fails a message for the last time expects to find it among the dead letters.
        Future<?> moved = settlements.count(Verdict.NACK) > 0 ? burial : Future.succeededFuture();
        return book.saved().compose(saved -> moved.otherwiseEmpty()).map(response);
    }

    Future<SubscriptionStatus> seek(SeekRequest request) {
        return shared.logs()
                .stored()
                .pinStarts(subscribed.topic())
                .compose(starts -> refreshEnds()
                        .compose(ends -> new SeekTargets(request, partitions, starts, ends).resolve(shared.logs())))
                .compose(targets -> {
                    targets.forEach(cursors::seek);
                    removals.forget();
                    pulls.serve();
                    return book.saveWhole();
                })
                .compose(saved -> Failures.afterSaving(status()));
    }

    Future<SubscriptionStatus> status() {
        return refreshEnds()
                .compose(ends -> shared.statuses().of(subscribed, List.copyOf(cursors.all())))
                .map(status -> status.setLastError(burialError).build());
    }

    private Future<List<Long>> refreshEnds() {
        return shared.logs().endOffsets(partitions).map(ends -> {
            if (closedBy != null) {
                throw closedBy;
            }
            cursors.all().forEach(cursor -> cursor.logGrewTo(ends.get(cursor.partition)));
            return ends;
        });
    }

    private void advanceClock() {
        long now = now();
        cursors.all().forEach(cursor -> cursor.advanceTo(now));
    }

    /** Saves what changed, moves what is dying, and sets the timer for what comes next. */
    private void afterChange() {
        if (closedBy != null) {
            return;
        }
        if (cursors.haveChanges()) {
            book.save();
        }
        long wakeMillis = NEVER;
        for (Cursor cursor : cursors.all()) {
            wakeMillis = Math.min(wakeMillis, cursor.wakeMillis());
            Span dying = cursor.firstDying();
            if (dying != null && now() < burialRetryMillis) {
                wakeMillis = Math.min(wakeMillis, burialRetryMillis);
            } else if (dying != null && burial.isComplete()) {
                bury(dying.start, cursor);
            }
        }
        wakeAt(wakeMillis);
    }

    private void bury(long offset, Cursor cursor) {
        burial = shared.deadLetters().moveFrom(offset, cursor, subscribed).andThen(moved -> {
            burialError = moved.succeeded()
                    ? ""
                    : Failures.explain(moved.cause()).problem().getDetail();
            burialRetryMillis = moved.succeeded() ? 0 : now() + RETRY_MILLIS;
            shared.deadLettered().increment(moved.succeeded() ? moved.result() : 0);
            shared.session().context().runOnContext(now -> afterChange());
            pulls.serve();
        });
    }

    private void wakeAt(long millis) {
        if (millis >= timerMillis) {
            return;
        }
        vertx.cancelTimer(timer);
        timerMillis = millis;
        timer = vertx.setTimer(Math.max(MIN_TIMER_MILLIS, millis - now()), due -> {
            timerMillis = NEVER;
            advanceClock();
            afterChange();
            pulls.serve();
        });
    }

    private long now() {
        return shared.clock().millis();
    }

    @Override
    public void close(CellbusException cause) {
        closedBy = cause;
        vertx.cancelTimer(timer);
        cursors.all().forEach(Cursor::discard);
        pulls.close(cause);
    }
}
