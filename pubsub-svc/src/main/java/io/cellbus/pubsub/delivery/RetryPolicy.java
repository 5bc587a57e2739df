package io.cellbus.pubsub.delivery;

import com.google.common.math.LongMath;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.Durations;
import java.util.OptionalLong;

/** When a failed message comes back, and when it is given up. */
record RetryPolicy(long ackTimeoutMillis, int maxAttempts, long minBackoffMillis, long maxBackoffMillis) {

    static RetryPolicy of(Subscription spec) {
        return new RetryPolicy(
                Durations.millis(spec.getAckTimeout()),
                spec.getMaxAttempts(),
                Durations.millis(spec.getMinBackoff()),
                Durations.millis(spec.getMaxBackoff()));
    }

    Failure afterNack(Failure before, OptionalLong delayMillis, String error, long nowMillis) {
        return next(before, nowMillis + delayMillis.orElse(backoffMillis(before)), error, false);
    }

    /** The time already spent waiting for the ack counts toward the backoff. */
    Failure afterTimeout(Failure before, long nowMillis) {
        long rest = Math.max(0, backoffMillis(before) - ackTimeoutMillis);
        return next(before, nowMillis + rest, "The ack timeout passed.", true);
    }

    boolean isExhausted(Failure failure) {
        return failure.attempts() >= maxAttempts;
    }

    Span.State stateAfter(Failure failure) {
        return isExhausted(failure) ? Span.State.DYING : Span.State.WAITING;
    }

    /** One more timeout would kill the message, and the ones so far may not have been its own fault. */
    boolean deservesFairTrial(Failure failure) {
        return failure.timedOut() && failure.attempts() == maxAttempts - 1;
    }

    private Failure next(Failure before, long dueMillis, String error, boolean timedOut) {
        int attempts = before.attempts() + 1;
        return new Failure(attempts, dueMillis, attempts >= maxAttempts ? error : "", timedOut);
    }

    private long backoffMillis(Failure before) {
        long doubled = LongMath.saturatedMultiply(minBackoffMillis, LongMath.saturatedPow(2, before.attempts()));
        return Math.min(doubled, maxBackoffMillis);
    }
}
