package io.cellbus.client;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.Codec;
import java.time.Duration;

/**
 * How a {@link Publisher} batches and how long it tries.
 *
 * @param batchBytes before compression; a larger message travels alone
 * @param linger how long an idle partition waits for more messages
 * @param bufferBytes publishing blocks while unsettled messages take this much
 * @param deliveryTimeout a message that is not stored by then fails
 * @param closeTimeout close gives up after this long with no message settled
 */
public record PublisherOptions(
        Codec codec,
        int batchBytes,
        int batchMessages,
        Duration linger,
        long bufferBytes,
        Duration deliveryTimeout,
        Duration closeTimeout) {

    /** Leaves the last retry a minute to arrive while the cell still knows the producer. */
    private static final Duration LONGEST_DELIVERY = Limits.PRODUCER_MEMORY.minusMinutes(1);

    public PublisherOptions {
        Checks.within("batchBytes", batchBytes, 1, Limits.BATCH_BYTES / 2);
        Checks.within("batchMessages", batchMessages, 1, Limits.MESSAGES_PER_REQUEST);
        Checks.within("bufferBytes", bufferBytes, 1L, Long.MAX_VALUE);
        Checks.within("deliveryTimeout", deliveryTimeout, Duration.ofMillis(1), LONGEST_DELIVERY);
        Checks.within("linger", linger, Duration.ZERO, deliveryTimeout.dividedBy(2));
        Checks.within("closeTimeout", closeTimeout, Duration.ZERO, Duration.ofDays(1));
    }

    public static PublisherOptions defaults() {
        return new PublisherOptions(
                Codec.LZ4,
                256 * Limits.KIB,
                10_000,
                Duration.ZERO,
                32L * Limits.MIB,
                Duration.ofMinutes(2),
                Duration.ofSeconds(10));
    }

    public PublisherOptions withCodec(Codec codec) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withBatchBytes(int batchBytes) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withBatchMessages(int batchMessages) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withLinger(Duration linger) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withBufferBytes(long bufferBytes) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withDeliveryTimeout(Duration deliveryTimeout) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }

    public PublisherOptions withCloseTimeout(Duration closeTimeout) {
        return new PublisherOptions(
                codec, batchBytes, batchMessages, linger, bufferBytes, deliveryTimeout, closeTimeout);
    }
}
