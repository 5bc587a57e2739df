package io.cellbus.streaming.input;

import java.time.Duration;

/** When to try again, after waits that grow. */
final class Backoff {
    private static final int MAX_DOUBLINGS = 5;

    private final long firstNanos;
    private int failures;
    private long dueNanos;

    Backoff(Duration first) {
        this.firstNanos = first.toNanos();
    }

    /** Failures during a wait count as one. */
    void failed(long nowNanos) {
        if (!isWaiting(nowNanos)) {
            dueNanos = nowNanos + (firstNanos << Math.min(failures++, MAX_DOUBLINGS));
        }
    }

    void succeeded() {
        failures = 0;
    }

    int failures() {
        return failures;
    }

    boolean isWaiting(long nowNanos) {
        return failures > 0 && dueNanos - nowNanos > 0;
    }

    long dueNanos() {
        return dueNanos;
    }
}
