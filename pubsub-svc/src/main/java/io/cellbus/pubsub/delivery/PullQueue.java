package io.cellbus.pubsub.delivery;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Futures;
import io.cellbus.platform.rpc.Transport;
import io.cellbus.pubsub.log.Allowance;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A subscription's waiting pulls, served one at a time, first come first served. For the session's context only. */
final class PullQueue {
    /** How long a pull that does not wait goes on searching a backlog for its first match. */
    private static final long SEARCH_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Where messages come from. */
    interface Source {
        /** Looks once, without waiting. */
        Future<Deliveries> fill(Selection selection);

        /** Pulls are left waiting: call {@link #serve} when there may be more. */
        void watch();
    }

    private static final class Pull {
        final PullBatchesRequest request;
        final Allowance allowance;
        final Promise<Deliveries> answer = Promise.promise();
        final AtomicBoolean waits = new AtomicBoolean(true);
        final long arrivedNanos = System.nanoTime();

        /** A pull that does not wait must still see all that was published before it came. */
        boolean looked;

        boolean timeUp;

        Pull(PullBatchesRequest request) {
            this.request = request;
            this.allowance = Allowance.requested(
                    request.getPull().getMax(), request.getPull().getMaxBytes());
        }

        boolean hasSearchedEnough() {
            return Durations.millis(request.getPull().getWait()) > 0 || System.nanoTime() - arrivedNanos > SEARCH_NANOS;
        }
    }

    private final Context context;
    private final Source source;
    private final SequencedSet<Pull> pulls = new LinkedHashSet<>();
    private @Nullable Pull filling;
    private Runnable onNews = () -> {};
    private boolean scheduled;
    private boolean lookAgain;

    PullQueue(Context context, Source source) {
        this.context = context;
        this.source = source;
    }

    Future<Deliveries> add(PullBatchesRequest request, Future<Void> abandoned) {
        long waitMillis = Durations.millisWithin("wait", request.getPull().getWait(), 0, Limits.WAIT);
        Pull pull = new Pull(request);
        pull.timeUp = waitMillis == 0;
        pulls.add(pull);
        pull.answer.future().onComplete(answered -> {
            pulls.remove(pull);
            pull.waits.set(false);
        });
        if (!pull.timeUp) {
            long timer = context.owner().setTimer(waitMillis, over -> {
                pull.timeUp = true;
                answerIfTimeUp(pull);
            });
            pull.answer.future().onComplete(answered -> context.owner().cancelTimer(timer));
        }
        Futures.here(abandoned).onSuccess(gone -> {
            pull.timeUp = true;
            if (!pull.equals(filling)) {
                pull.answer.tryFail(Transport.clientGone());
            }
        });
        serve();
        return pull.answer.future();
    }

    /** The listener hears of every {@link #serve}, for pulls that wait elsewhere. */
    void onNews(Runnable listener) {
        onNews = listener;
    }

    /** Something may have become deliverable. */
    void serve() {
        onNews.run();
        lookAgain = true;
        if (!scheduled && filling == null && !pulls.isEmpty()) {
            scheduled = true;
            context.runOnContext(now -> fillFirst());
        }
    }

    private void fillFirst() {
        scheduled = false;
        lookAgain = false;
        if (pulls.isEmpty()) {
            return;
        }
        List<Pull> present = List.copyOf(pulls);
        Pull pull = present.getFirst();
        filling = pull;
        Selection selection = new Selection(
                pull.allowance.copy(),
                ThreadLocalRandom.current().nextLong() & Ticket.LEASE_MASK,
                prefetchOf(pull.request),
                present.size());
        selection.skipInTopic = pull.request.getSkipInTopic();
        selection.pullWaits = pull.waits::get;
        Futures.attempt(() -> source.fill(selection)).onComplete(result -> {
            filling = null;
            if (result.failed()) {
                pull.answer.tryFail(result.cause());
                lookAgain = true;
            } else if (result.result().getDeliveriesCount() > 0
                    || result.result().getDrain()
                    || result.result().getLost() > 0) {
                pull.answer.tryComplete(result.result());
                lookAgain = true;
            } else if (selection.onlySkips()) {
                // Any other pull skips as well.
                if (!selection.unfinished || pull.hasSearchedEnough() || pulls.size() > 1) {
                    pull.answer.tryComplete(result.result());
                }
                lookAgain = true;
            } else if (selection.unfinished) {
                present.stream().filter(Pull::hasSearchedEnough).forEach(this::hasLooked);
                lookAgain = true;
            } else {
                foundNothing(present);
            }
            if (lookAgain) {
                serve();
            }
        });
    }

    private void foundNothing(List<Pull> present) {
        present.forEach(this::hasLooked);
        if (!pulls.isEmpty()) {
            source.watch();
        }
    }

    private void hasLooked(Pull pull) {
        pull.looked = true;
        answerIfTimeUp(pull);
    }

    private void answerIfTimeUp(Pull pull) {
        if (pull.timeUp && pull.looked && !pull.equals(filling)) {
            pull.answer.tryComplete(Deliveries.getDefaultInstance());
        }
    }

    private static Selection.Prefetch prefetchOf(PullBatchesRequest request) {
        if (!request.hasHolding()) {
            return Selection.Prefetch.NEVER;
        }
        return request.getHolding() ? Selection.Prefetch.HOLDING : Selection.Prefetch.IDLE;
    }

    void close(CellbusException cause) {
        List.copyOf(pulls).forEach(pull -> pull.answer.tryFail(cause));
    }
}
