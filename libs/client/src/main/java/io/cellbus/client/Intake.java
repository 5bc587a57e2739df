package io.cellbus.client;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.client.Lease.Ruling;
import io.cellbus.client.transport.Call;
import io.cellbus.client.transport.Connection;
import io.vertx.core.Vertx;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A consumer's work on the event loop: it keeps the Receive stream open, gives credits and extends leases. */
final class Intake {
    /** A lease is first extended by half its time, and so survives one lost extension. */
    private static final int EXTENSIONS_PER_TIMEOUT = 4;

    private static final long SHORTEST_PERIOD_MILLIS = 10;
    private static final Duration EXTEND_TIMEOUT = Duration.ofSeconds(10);
    private static final long CONFIRMATION_POLL_MILLIS = 20;
    private static final long GOODBYE_MILLIS = 1000;

    private final Connection connection;
    private final Vertx vertx;
    private final GetRequest subscription;
    private final ConsumerOptions options;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final java.util.function.Consumer<Throwable> onFailure;
    private final Inbox inbox;
    private final Backoff backoff = new Backoff();
    private @Nullable Call<ReceiveRequest, Deliveries> stream;
    private long extendMillis;
    private long extendTimer = -1;
    private long brokenNanos;
    private boolean ordered;
    private boolean finishing;

    Intake(
            Connection connection,
            GetRequest subscription,
            ConsumerOptions options,
            java.util.function.Consumer<Throwable> onFailure) {
        this.connection = connection;
        this.vertx = connection.context().owner();
        this.subscription = subscription;
        this.options = options;
        this.onFailure = onFailure;
        this.inbox = new Inbox(options, () -> connection.context().runOnContext(now -> giveCredits()));
    }

    Inbox inbox() {
        return inbox;
    }

    /** Any thread may call it. */
    void start() {
        connection.context().runOnContext(now -> open());
    }

    private void open() {
        if (finishing) {
            return;
        }
        // A restarted cell would deliver again what is handled but not yet acknowledged.
        if (!inbox.allConfirmed() || awaitsHandlers()) {
            vertx.setTimer(CONFIRMATION_POLL_MILLIS, id -> open());
            return;
        }
        Window window = new Window(options);
        stream = connection.open(SubscriptionRpcs.RECEIVE, deliveries -> received(deliveries, window), this::broken);
        send(inbox.open(window).setSubscription(subscription.getName()));
    }

    /** Nor may it hand another thread a key that one is still working on. A stuck handler gets one ack timeout. */
    private boolean awaitsHandlers() {
        long waitedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - brokenNanos);
        return ordered && waitedMillis < extendMillis * EXTENSIONS_PER_TIMEOUT && inbox.handlersRunning();
    }

    private void giveCredits() {
        ReceiveRequest.Builder credits = inbox.lend();
        if (credits != null) {
            send(credits);
        }
    }

    private void send(ReceiveRequest.Builder request) {
        if (stream != null) {
            stream.send(request.setWorkspace(subscription.getWorkspace()).build());
        }
    }

    private void received(Deliveries deliveries, Window window) {
        backoff.reset();
        if (deliveries.getLost() > 0) {
            Consumer.LOG.log(
                    Level.WARNING,
                    "{0} lost {1} messages to a hard limit or an erasure.",
                    subscription.getName(),
                    deliveries.getLost());
        }
        if (deliveries.getDeliveriesCount() == 0) {
            return;
        }
        ordered = deliveries.getOrder() == Order.KEY || deliveries.getOrder() == Order.PARTITION;
        try {
            inbox.add(new Parcel(deliveries, options.concurrency() > 1, window, System.nanoTime()));
        } catch (RuntimeException e) {
            onFailure.accept(e);
            return;
        }
        Duration ackTimeout = Duration.ofSeconds(
                deliveries.getAckTimeout().getSeconds(),
                deliveries.getAckTimeout().getNanos());
        long period = Math.max(SHORTEST_PERIOD_MILLIS, ackTimeout.toMillis() / EXTENSIONS_PER_TIMEOUT);
        if (period != extendMillis) {
            extendMillis = period;
            vertx.cancelTimer(extendTimer);
            extendTimer = vertx.setPeriodic(period, id -> extend());
        }
    }

    /** Apart from the settler's calls, which the application's hook can hold up. A failure waits for the next turn. */
    private void extend() {
        List<Ruling> due = inbox.extensions(Duration.ofMillis(extendMillis));
        for (List<Ruling> extensions : Lists.partition(due, Holdings.RANGES_PER_CALL)) {
            connection
                    .call(SubscriptionRpcs.SETTLE, Settler.request(subscription, extensions), EXTEND_TIMEOUT)
                    .onSuccess(response -> inbox.notExtended(extensions, response.getExpiredList()));
        }
    }

    private void broken(CellbusException failure) {
        stream = null;
        brokenNanos = System.nanoTime();
        if (finishing) {
            ended.complete(null);
        } else if (failure.reason().retryable()) {
            if (!backoff.failing()) {
                Consumer.LOG.log(
                        Level.WARNING, "{0} is reconnecting: {1}", subscription.getName(), failure.getMessage());
            }
            // If the cell has lost the leases, it is handing these to others.
            inbox.releaseUntried();
            vertx.setTimer(backoff.next().toMillis(), id -> open());
        } else {
            onFailure.accept(failure);
        }
    }

    /** Ends the stream gently, so that what is on its way can be handed back. Any thread may call it. */
    CompletableFuture<Void> finish() {
        connection.context().runOnContext(now -> {
            finishing = true;
            Call<ReceiveRequest, Deliveries> last = stream;
            if (last == null) {
                ended.complete(null);
            } else {
                last.finish();
                vertx.setTimer(GOODBYE_MILLIS, id -> last.cancel());
            }
        });
        return ended;
    }

    /** Any thread may call it. */
    void stopExtending() {
        connection.context().runOnContext(now -> vertx.cancelTimer(extendTimer));
    }
}
