package io.cellbus.client;

import io.cellbus.api.Limits;
import java.time.Duration;

/** Thrown by a {@link Handler} to have its message again after a delay. It counts as a failed attempt. */
public final class RetryLater extends RuntimeException {
    private final Duration delay;

    public RetryLater(Duration delay) {
        super("The handler asked for a retry after " + delay + ".", null, false, false);
        Checks.within("The delay", delay, Duration.ZERO, Limits.RETRY_DELAY);
        this.delay = delay;
    }

    public Duration delay() {
        return delay;
    }
}
