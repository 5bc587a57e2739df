package io.cellbus.platform;

import com.google.protobuf.Duration;
import io.cellbus.api.Reason;

/** Durations as requests carry them. */
public final class Durations {
    private Durations() {}

    /** The duration in milliseconds, if it lies within the bounds. */
    public static long millisWithin(String field, Duration value, long minMillis, java.time.Duration max) {
        boolean sane = com.google.protobuf.util.Durations.isValid(value);
        if (!sane || millis(value) < minMillis || millis(value) > max.toMillis()) {
            throw Reason.INVALID_ARGUMENT.because(
                    field + " must be from " + text(minMillis) + " to " + text(max.toMillis()) + ".");
        }
        return millis(value);
    }

    public static long millis(Duration value) {
        return value.getSeconds() * 1000 + value.getNanos() / 1_000_000;
    }

    public static Duration ofMillis(long millis) {
        return com.google.protobuf.util.Durations.fromMillis(millis);
    }

    private static String text(long millis) {
        return com.google.protobuf.util.Durations.toString(ofMillis(millis));
    }
}
