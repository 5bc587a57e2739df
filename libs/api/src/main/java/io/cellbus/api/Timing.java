package io.cellbus.api;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When subscriptions may deliver a message. A message that was read back has only the two times.
 *
 * @param delay counts from the moment that the message is put in a batch, by the clock of whoever builds it
 * @param ttl counts from the delivery time, or like the delay if there is none
 */
public record Timing(
        @Nullable Instant deliverTime,
        @Nullable Duration delay,
        @Nullable Instant expireTime,
        @Nullable Duration ttl) {
    /** At once, and for ever. */
    public static final Timing NONE = new Timing(null, null, null, null);

    /** The delivery time, in epoch milliseconds, of a message that has none. */
    public static final long AT_ONCE = 0;

    /** The expiry, in epoch milliseconds, of a message that has none. */
    public static final long NEVER = Long.MAX_VALUE;

    /** An earlier time is a mistake, such as seconds taken for milliseconds. */
    private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");

    private static final Duration LONGEST_DELAY = Duration.ofDays(3660);
    private static final Duration LONGEST_LIFE = Duration.ofDays(36_600);
    private static final Duration SHORTEST_TTL = Duration.ofMillis(1);

    public Timing {
        if (deliverTime != null && delay != null) {
            throw Reason.INVALID_ARGUMENT.because("Give deliverTime or delay, not both.");
        }
        if (expireTime != null && ttl != null) {
            throw Reason.INVALID_ARGUMENT.because("Give expireTime or ttl, not both.");
        }
    }

    public boolean isNone() {
        return deliverTime == null && delay == null && expireTime == null && ttl == null;
    }

    /** Whether it holds the message back. */
    public boolean isScheduled() {
        return deliverTime != null || (delay != null && !delay.isZero());
    }

    /** The same as two absolute times. Throws if they make no sense. */
    public Timing resolve(Instant now) {
        requireWithin("delay", delay, Duration.ZERO, LONGEST_DELAY);
        requireWithin("ttl", ttl, SHORTEST_TTL, LONGEST_LIFE);
        Instant deliver = delay != null && isScheduled() ? now.plus(delay) : deliverTime;
        requireWithin("deliverTime", deliver, now.plus(LONGEST_DELAY));
        Instant expire = ttl == null ? expireTime : (deliver == null ? now : deliver).plus(ttl);
        requireWithin("expireTime", expire, now.plus(LONGEST_DELAY).plus(LONGEST_LIFE));
        if (deliver != null && expire != null && expire.toEpochMilli() <= deliver.toEpochMilli()) {
            throw Reason.INVALID_ARGUMENT.because("The message would expire at " + expire + ", before its delivery at "
                    + deliver + ". Give a later expireTime, or a ttl.");
        }
        return new Timing(deliver, null, expire, null);
    }

    private static void requireWithin(String field, @Nullable Duration value, Duration min, Duration max) {
        if (value != null && (value.compareTo(min) < 0 || value.compareTo(max) > 0)) {
            throw Reason.INVALID_ARGUMENT.because(
                    field + " must be from " + min.toMillis() + " ms to " + max.toDays() + " days.");
        }
    }

    private static void requireWithin(String field, @Nullable Instant time, Instant latest) {
        if (time != null && (time.isBefore(EARLIEST) || time.isAfter(latest))) {
            throw Reason.INVALID_ARGUMENT.because(
                    field + " is " + time + "; it must be from " + EARLIEST + " to " + latest + ".");
        }
    }
}
