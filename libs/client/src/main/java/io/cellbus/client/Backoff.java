package io.cellbus.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The wait before a retry: doubled after each failure up to a second, and jittered so that clients spread out. */
final class Backoff {
    private static final long FIRST_MILLIS = 20;
    private static final long LONGEST_MILLIS = 1000;

    private long millis;

    Duration next() {
        millis = millis == 0 ? FIRST_MILLIS : Math.min(2 * millis, LONGEST_MILLIS);
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
    }

    /** Whether the last outcome was a failure. */
    boolean failing() {
        return millis > 0;
    }

    void reset() {
        millis = 0;
    }
}
