package io.cellbus.bench.driver;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Counts a server's answers, one a message. Any thread may call it. */
public final class Acks {
    private static final long POLL_NANOS = 1_000_000;

    private final AtomicLong confirmed = new AtomicLong();
    private volatile @Nullable Throwable failure;

    void confirm(long messages) {
        confirmed.addAndGet(messages);
    }

    /** One message's outcome, as a callback gets it. */
    void answer(@Nullable Throwable error) {
        if (error == null) {
            confirm(1);
        } else {
            failure = error;
        }
    }

    /** Waits until this many are confirmed. It polls, so that an answer costs its thread no more than a count. */
    public void await(long messages) throws TimeoutException {
        if (confirmed.get() >= messages) {
            return;
        }
        long deadline = System.nanoTime() + Driver.PATIENCE.toNanos();
        while (confirmed.get() < messages) {
            if (failure != null) {
                throw new IllegalStateException("The server refused a message: " + failure, failure);
            }
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("Only " + confirmed + " of " + messages + " messages were confirmed.");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    /** Holds a sender to the window. It lets a tenth of it go at once, so that it seldom waits. */
    void awaitRoom(long sent) throws TimeoutException {
        int step = Driver.WINDOW / 10;
        if (sent % step == 0) {
            await(sent + step - Driver.WINDOW);
        }
    }
}
