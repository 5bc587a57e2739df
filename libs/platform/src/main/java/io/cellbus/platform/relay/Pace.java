package io.cellbus.platform.relay;

import java.util.concurrent.TimeUnit;

/** When a topic is next tried, and whether the relay waits for its answers. */
final class Pace {
    /** A topic that takes longer over a round is left to catch up by itself. */
    static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MAX_DOUBLINGS = 6;

    private boolean sending;
    private boolean slow;
    private int failuresInARow;
    private long dueNanos;

    Pace(long nowNanos) {
        this.dueNanos = nowNanos;
    }

    /** Zero or less if a round may start; the least has waited longest. */
    long nanosUntilDue(long nowNanos) {
        return sending ? Long.MAX_VALUE : dueNanos - nowNanos;
    }

    boolean isAwaited() {
        return sending && !slow && failuresInARow == 0;
    }

    void sent() {
        sending = true;
    }

    void stopWaiting() {
        slow |= sending;
    }

    void answered(long tookNanos, long nowNanos) {
        sending = false;
        slow &= tookNanos >= PATIENCE_NANOS;
        failuresInARow = 0;
        dueNanos = nowNanos;
    }

    void failed(long nowNanos) {
        sending = false;
        dueNanos = nowNanos + (FIRST_BACKOFF_NANOS << Math.min(failuresInARow++, MAX_DOUBLINGS));
    }
}
