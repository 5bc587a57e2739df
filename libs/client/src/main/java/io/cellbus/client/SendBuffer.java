package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import io.cellbus.client.Outbox.GivenUp;
import io.vertx.core.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Where publishing threads meet the event loop: the lock around an {@link Outbox}, and the waits for room and for
 * outcomes. Waiters hear outside the lock, since their callbacks are the application's code.
 */
final class SendBuffer {
    /** The event loop waits for the lock while a list is added, so a long one goes in parts. */
    private static final int MESSAGES_PER_LOCKING = 1024;

    private final PublisherOptions options;
    private final Runnable wakeSender;
    private final Outbox outbox;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition released = lock.newCondition();
    private final List<FailureTally> flushes = new ArrayList<>();
    private FailureTally sinceFlush = new FailureTally();
    private boolean closed;
    private long closingNanos;

    SendBuffer(PublisherOptions options, Runnable wakeSender) {
        this.options = options;
        this.wakeSender = wakeSender;
        this.outbox = new Outbox(options, System::nanoTime);
    }

    void add(Message message, Waiter waiter) {
        boolean news;
        lock.lock();
        try {
            awaitRoom();
            news = outbox.add(message, waiter, 0);
        } finally {
            lock.unlock();
        }
        if (news) {
            wakeSender.run();
        }
    }

    /** Adds some messages from {@code start} on, and returns where it stopped. It throws only before the first. */
    int addSome(Message[] messages, int start, Waiter waiter) {
        int end = Math.min(messages.length, start + MESSAGES_PER_LOCKING);
        int next = start;
        boolean news = false;
        lock.lock();
        try {
            awaitRoom();
            do {
                news |= outbox.add(messages[next], waiter, next);
            } while (++next < end && outbox.bufferedBytes() < options.bufferBytes());
        } finally {
            lock.unlock();
        }
        if (news) {
            wakeSender.run();
        }
        return next;
    }

    private void awaitRoom() {
        while (!closed && outbox.bufferedBytes() >= options.bufferBytes()) {
            if (Context.isOnEventLoopThread()) {
                overdraw();
                return;
            }
            if (!options.linger().isZero()) {
                // No more can join the lingering batches.
                outbox.cut();
                wakeSender.run();
            }
            try {
                released.await();
            } catch (InterruptedException e) {
                throw Blocking.interrupted(e).withStored(Stored.NO);
            }
        }
        if (closed) {
            throw Reason.CLOSED.because("The publisher is closed.");
        }
    }

    /** An event loop must not wait, so it may take as much again. */
    private void overdraw() {
        if (outbox.bufferedBytes() / 2 >= options.bufferBytes()) {
            throw Reason.OVERLOADED.because("The publisher's buffer is full, and an event loop cannot wait for room."
                    + " Await earlier messages first, or raise bufferBytes.");
        }
    }

    /** Counts messages that failed before they were added. */
    void refused(int count, CellbusException failure) {
        lock.lock();
        try {
            tally(count, failure);
        } finally {
            lock.unlock();
        }
    }

    private void tally(int count, CellbusException failure) {
        sinceFlush.add(count, failure);
        flushes.forEach(flush -> flush.add(count, failure));
    }

    <T> T withOutbox(Function<Outbox, T> step) {
        lock.lock();
        try {
            return step.apply(outbox);
        } finally {
            lock.unlock();
        }
    }

    void lookedUp(int partitions) {
        lock.lock();
        try {
            outbox.lookedUp(partitions);
        } finally {
            lock.unlock();
        }
    }

    void reportStored(PendingBatch batch, AppendResult result) {
        batch.reportStored(result, violation -> refused(1, violation));
        release(batch);
    }

    void report(List<GivenUp> givenUp) {
        for (GivenUp each : givenUp) {
            refused(each.batch().reportFailed(each.failure()), each.failure());
            release(each.batch());
        }
    }

    private void release(PendingBatch batch) {
        lock.lock();
        try {
            outbox.release(batch);
            if (closed) {
                closingNanos = System.nanoTime();
            }
            released.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Waits for all that was added so far. Once closing, it gives up when nothing settles for the close timeout. */
    void flush() {
        lock.lock();
        FailureTally failures = sinceFlush.copy();
        flushes.add(failures);
        try {
            long mark = outbox.cut();
            if (!outbox.settledUpTo(mark)) {
                wakeSender.run();
                awaitSettled(mark);
            }
            sinceFlush = new FailureTally();
        } catch (InterruptedException e) {
            throw Blocking.interrupted(e);
        } finally {
            flushes.remove(failures);
            lock.unlock();
        }
        failures.throwIfAny();
    }

    private void awaitSettled(long mark) throws InterruptedException {
        while (!outbox.settledUpTo(mark)) {
            long patience = options.closeTimeout().toNanos() - (System.nanoTime() - closingNanos);
            if (!closed) {
                released.await();
            } else if (patience > 0) {
                released.awaitNanos(patience);
            } else {
                lock.unlock();
                try {
                    abandon();
                } finally {
                    lock.lock();
                }
                return;
            }
        }
    }

    /** Fails whatever is unsettled. */
    void abandon() {
        report(withOutbox(held -> held.giveUpAll(
                held.explained(Reason.CLOSED, "The publisher was closed before an acknowledgement came."))));
    }

    /** Refuses further messages, and starts the close timeout. */
    void beginClosing() {
        lock.lock();
        try {
            if (!closed) {
                closed = true;
                closingNanos = System.nanoTime();
                released.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }
}
