package io.cellbus.pubsub.delivery;

import com.google.common.primitives.Longs;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.DeliveryStatus;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.api.v1.Verdict;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Leases;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.DeadLetterTable;
import io.cellbus.pubsub.log.Extent;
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

    private final Cursors cursors;
    private final Journal.Book book;
    private final PullQueue pulls;
    private final Removals removals;
    private final Returns returns;
    private final Burials burials;
    private final Judge judge;

    /** How far each epoch of the topic is known to reach; a ticket for more is from a history that was lost. */
    private final Map<Long, Long> epochEnds;

    private final BitSet watched = new BitSet();
    private Subscribed subscribed;
    private int firstCursor;
    private long timer = -1;
    private long timerMillis = NEVER;

    private @Nullable CellbusException closedBy;

    Dispatcher(
            Dispatchers.Shared shared,
            Subscribed subscribed,
            Journal.History history,
            Map<Long, Long> epochEnds,
            Returns returns) {
        this.shared = shared;
        this.vertx = shared.session().context().owner();
        this.subscribed = subscribed;

        this.cursors = new Cursors(subscribed, history.entries(), shared.spanBudget());
        this.book = shared.journal().open(history, cursors);
        this.pulls = new PullQueue(shared.session().context(), this);
        this.removals = new Removals(
                shared.session(), shared.logs().stored(), subscribed.topic().id());
        this.epochEnds = epochEnds;
        this.returns = returns;
        this.judge = new Judge(
                shared.session().context(),
                shared.judgingRoom(),
                subscribed.subscription().workspace(),
                subscribed.subscription().name());
        this.burials = new Burials(shared, () -> {
            afterChange();
            pulls.serve();
        });
    }

    Dispatcher use(Subscribed latest) {
        if (latest.topic().version() > subscribed.topic().version()) {
            subscribed = new Subscribed(subscribed.subscription(), latest.topic());
        }
        if (latest.subscription().version() > subscribed.subscription().version()) {
            subscribed = new Subscribed(latest.subscription(), subscribed.topic());
            cursors.use(latest.spec());
            pulls.serve();
        }
        return this;
    }

    Future<Deliveries> pull(PullBatchesRequest request, Future<Void> abandoned) {
        return pulls.add(request, abandoned);
    }

    /** For a branch, whose pulls wait with its {@link Multiplexer}. */
    void onNews(Runnable listener) {
        pulls.onNews(listener);
    }

    /** Starts the ack timeout of what was filled earlier. */
    void startLease(Selection filled) {
        endPull(filled, cursors.all());
    }

    @Override
    public Future<Deliveries> fill(Selection selection) {
        return refreshExtent().compose(extent -> {
            long now = now();
            List<Cursor> current = List.copyOf(cursors.all());
            advanceClock();
            return removals.tell(current, now)
                    .compose(told -> returns.collect(current, now))
                    // An ack must not be able to arrive for a message that a new owner would bring back again.
                    .compose(moved -> moved ? book.save() : Future.succeededFuture())
                    .compose(saved -> fillFrom(current, selection, now));
        });
    }

    private Future<Deliveries> fillFrom(List<Cursor> current, Selection selection, long now) {
        cursors.passCuts();
        firstCursor = (firstCursor + 1) % current.size();
        return new Filling(
                        new CursorLog(shared, subscribed),
                        judge,
                        subscribed.spec().getOrder(),
                        current,
                        firstCursor,
                        selection,
                        now)
                .run()
                .andThen(filled -> endPull(selection, current))
                .compose(filled -> {
                    // A replica that was paused past its lease must not hand out what its successor may have settled.
                    if (!shared.session().isLive()) {
                        return Leases.notOwner();
                    }
                    boolean wayCleared = selection.deliveries.isEmpty()
                            && !(selection.drain || selection.unfinished || selection.onlySkips())
                            && (cursors.passCuts() || returns.wakeMillis(cursors.all()) <= now);
                    return wayCleared ? fill(selection) : Future.succeededFuture(deliveriesOf(selection, current));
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
        if (selection.onlySkips()) {
            return Deliveries.getDefaultInstance();
        }
        Deliveries.Builder deliveries = Deliveries.newBuilder()
                .setOrder(subscribed.spec().getOrder())
                .setAckTimeout(subscribed.spec().getAckTimeout())
                .setBytes(selection.allowance.bytesTaken())
                .setDrain(selection.drain);
        used.forEach(
                cursor -> deliveries.setLost(deliveries.getLost() + cursor.progress.undelivered.takeUnreportedLost()));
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
        wakeAt(returns.wakeMillis(cursors.all()));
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

    /** Throws for a request that {@link #settle} would refuse. */
    Settlements check(SettleRequest request) {
        return new Settlements(
                request, subscribed.subscription().id(), cursors.all().size());
    }

    Future<SettleResponse> settle(SettleRequest request) {
        Settlements settlements = check(request);
        advanceClock();
        SettleResponse response = settlements.applyTo(cursors, epochEnds, now());
        shared.acknowledged().increment((double) settlements.count(Verdict.ACK));
        afterChange();
        pulls.serve();
        // Whoever fails a message for the last time expects to find it among the dead letters.
        Future<?> moved = settlements.count(Verdict.NACK) > 0 ? burials.current() : Future.succeededFuture();
        return book.saved().compose(saved -> moved).map(response);
    }

    Future<SubscriptionStatus> seek(SeekRequest request) {
        return refreshExtent()
                .compose(extent -> shared.logs()
                        .stored()
                        .pinStarts(extent.topic())
                        .compose(starts -> new SeekTargets(request, Logs.keys(extent.topic()), starts, extent.ends())
                                .resolve(shared.logs())))
                .compose(this::moveTo)
                .compose(saved -> Failures.afterSaving(status()));
    }

    /** Letters that an earlier seek made void go first, as below the new base they would count as dead again. */
    private Future<?> moveTo(Map<Integer, Long> targets) {
        List<DeadLetterTable.Passed> passed = cursors.passedBy(targets);
        return book.saved()
                .compose(saved ->
                        shared.letters().forgetEarlier(subscribed.subscription().id(), passed))
                .compose(forgotten -> {
                    if (closedBy != null) {
                        throw closedBy;
                    }
                    if (!passed.equals(cursors.passedBy(targets))) {
                        // Another seek came between.
                        return moveTo(targets).mapEmpty();
                    }
                    targets.forEach(cursors::seek);
                    removals.forget();
                    pulls.serve();
                    return book.saveWhole().mapEmpty();
                });
    }

    Future<RedriveResponse> redrive(RedriveRequest request) {
        // A letter's death is saved first, or a new owner could bury it over its redrive.
        return refreshExtent()
                .compose(extent -> new Redrive(
                                shared,
                                subscribed.subscription().id(),
                                cursors,
                                request,
                                (cursor, letters) -> book.save()
                                        .compose(saved -> returns.enqueue(cursor, letters))
                                        .onSuccess(queued -> pulls.serve()))
                        .run());
    }

    Future<SubscriptionStatus> status() {
        return refreshExtent()
                .compose(extent -> shared.statuses().of(subscribed, List.copyOf(cursors.all()), returns))
                .map(status -> status.setLastError(burials.error()).build());
    }

    Future<DeliveryStatus> standing(MessageStatus message) {
        return refreshExtent()
                .compose(extent -> judge.rejects(
                        cursors.all().get(message.getPartition()),
                        message.getOffset(),
                        new CursorLog(shared, subscribed)))
                .compose(rejected -> shared.statuses().of(message, rejected, subscribed, cursors));
    }

    private Future<Extent> refreshExtent() {
        return shared.logs().extent(subscribed.topic()).map(extent -> {
            if (closedBy != null) {
                throw closedBy;
            }
            if (extent.topic().version() > subscribed.topic().version()) {
                subscribed = new Subscribed(subscribed.subscription(), extent.topic());
            }
            cursors.follow(extent);
            return extent;
        });
    }

    private void advanceClock() {
        long now = now();
        cursors.all().forEach(cursor -> cursor.verdicts.advanceTo(now));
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
            wakeMillis = Longs.min(wakeMillis, cursor.verdicts.wakeMillis(), burials.offer(cursor, subscribed));
        }
        wakeAt(wakeMillis);
    }

    private void wakeAt(long millis) {
        if (millis >= timerMillis || closedBy != null) {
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
        judge.close(cause);
        vertx.cancelTimer(timer);
        cursors.all().forEach(Cursor::discard);
        pulls.close(cause);
    }
}
