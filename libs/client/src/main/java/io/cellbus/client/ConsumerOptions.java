package io.cellbus.client;

import io.cellbus.api.Limits;
import java.io.Flushable;
import java.time.Duration;

/**
 * How a {@link Consumer} takes and settles messages.
 *
 * @param concurrency how many threads run the handler
 * @param maxMessages the most that it holds; it takes fewer while the handler is slow
 * @param maxBytes the most that it holds, which one message may overdraw
 * @param maxHold leases are extended this long, so that a hung handler loses its message in the end
 * @param stopAfter it stops by itself once the handler has returned this many times, and never handles more
 * @param closeTimeout close waits this long for running handlers, and as long again for the last acks
 * @param beforeAck flushed after handlers return and before their acks leave; a throw stops the consumer, and those
 *     messages are delivered again
 */
public record ConsumerOptions(
        int concurrency,
        int maxMessages,
        long maxBytes,
        Duration maxHold,
        long stopAfter,
        Duration closeTimeout,
        Flushable beforeAck,
        AckListener ackListener) {

    public ConsumerOptions {
        Checks.within("concurrency", concurrency, 1, 4096);
        Checks.within("maxMessages", maxMessages, 1, 1_000_000);
        Checks.within("maxBytes", maxBytes, 1L, (long) Integer.MAX_VALUE);
        Checks.within("maxHold", maxHold, Duration.ZERO, Duration.ofDays(365));
        Checks.within("stopAfter", stopAfter, 1L, Long.MAX_VALUE);
        Checks.within("closeTimeout", closeTimeout, Duration.ofMillis(1), Duration.ofDays(1));
    }

    public static ConsumerOptions defaults() {
        return new ConsumerOptions(
                1,
                50_000,
                16L * Limits.MIB,
                Duration.ofHours(1),
                Long.MAX_VALUE,
                Duration.ofSeconds(10),
                () -> {},
                (topic, partition, start, end) -> {});
    }

    public ConsumerOptions withConcurrency(int concurrency) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withMaxMessages(int maxMessages) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withMaxBytes(long maxBytes) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withMaxHold(Duration maxHold) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withStopAfter(long stopAfter) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withCloseTimeout(Duration closeTimeout) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withBeforeAck(Flushable beforeAck) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }

    public ConsumerOptions withAckListener(AckListener ackListener) {
        return new ConsumerOptions(
                concurrency, maxMessages, maxBytes, maxHold, stopAfter, closeTimeout, beforeAck, ackListener);
    }
}
