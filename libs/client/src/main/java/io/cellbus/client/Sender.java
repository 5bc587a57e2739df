package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.client.Lane.Attempt;
import io.cellbus.client.Outbox.Plan;
import io.cellbus.client.transport.AppendChannel;
import io.cellbus.client.transport.Connection;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Carries out an {@link Outbox}'s plans on the event loop. */
final class Sender {
    private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(15);
    private static final long NO_TIMER = -1;

    private final Connection connection;
    private final AppendChannel channel;
    private final GetRequest topic;
    private final PublisherOptions options;
    private final SendBuffer buffer;
    private final AtomicBoolean awake = new AtomicBoolean();
    private long timer = NO_TIMER;
    private long timerNanos;

    Sender(Connection connection, AppendChannel channel, GetRequest topic, PublisherOptions options) {
        this.connection = connection;
        this.channel = channel;
        this.topic = topic;
        this.options = options;
        this.buffer = new SendBuffer(options, this::wake);
    }

    SendBuffer buffer() {
        return buffer;
    }

    /** Any thread may call it; calls coalesce. */
    private void wake() {
        if (awake.compareAndSet(false, true)) {
            connection.context().runOnContext(now -> {
                awake.set(false);
                work();
            });
        }
    }

    private void work() {
        Plan plan = buffer.withOutbox(Outbox::plan);
        plan.attempts().forEach(this::send);
        if (plan.lookUp()) {
            lookUp();
        }
        wakeAfter(plan.waitNanos());
        buffer.report(plan.givenUp());
    }

    /** An earlier timer is left to run out, so a steady load sets none. */
    private void wakeAfter(long nanos) {
        if (nanos == Long.MAX_VALUE) {
            return;
        }
        long due = System.nanoTime() + nanos;
        if (timer != NO_TIMER && timerNanos - due <= TimeUnit.MILLISECONDS.toNanos(1)) {
            return;
        }
        Vertx vertx = connection.context().owner();
        vertx.cancelTimer(timer);
        timerNanos = due;
        timer = vertx.setTimer(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos)), id -> {
            timer = NO_TIMER;
            work();
        });
    }

    private void send(Attempt attempt) {
        PendingBatch batch = attempt.batch();
        try {
            channel.append(attempt.toAppend(topic.getName(), options.codec()))
                    .onComplete(result -> stored(batch, result), failure -> failed(batch, Blocking.asFailure(failure)));
        } catch (RuntimeException | LinkageError e) {
            // A codec's native library may not load.
            failed(
                    batch,
                    Reason.INTERNAL.because("The batch could not be encoded as " + options.codec() + ": " + e, e));
        }
    }

    private void failed(PendingBatch batch, CellbusException failure) {
        buffer.report(buffer.withOutbox(outbox -> outbox.attemptFailed(batch, failure)));
        wake();
    }

    private void stored(PendingBatch batch, AppendResult result) {
        if (buffer.withOutbox(outbox -> outbox.stored(batch))) {
            buffer.reportStored(batch, result);
        }
        wake();
    }

    private void lookUp() {
        connection.call(TopicRpcs.GET_TOPIC, topic, LOOKUP_TIMEOUT).onComplete(found -> {
            if (found.succeeded()) {
                buffer.lookedUp(found.result().getPartitions());
            } else {
                buffer.report(buffer.withOutbox(outbox -> outbox.lookupFailed(Blocking.asFailure(found.cause()))));
            }
            wake();
        });
    }
}
