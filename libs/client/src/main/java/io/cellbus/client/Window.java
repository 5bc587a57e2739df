package io.cellbus.client;

import io.cellbus.api.v1.ReceiveRequest;
import java.time.Duration;

/**
 * One Receive stream's credits. The window follows the handler's pace, so a slow consumer leaves the backlog to
 * others and a fast one never runs dry. Guarded by the inbox's lock.
 */
final class Window {
    private static final Duration WORK_IN_HAND = Duration.ofMillis(500);
    private static final int LARGEST_STEP = 4;

    /** Credits go back in lots of this part of the window, or when a handler is idle. */
    private static final int LOTS = 4;

    private final long maxBytes;
    private final int smallest;
    private final int largest;
    private int size;
    private long lentMessages;
    private long lentBytes;
    private long messagesInHand;
    private long creditsOwed;

    Window(ConsumerOptions options) {
        maxBytes = options.maxBytes();
        largest = (int) Math.min(options.maxMessages(), options.stopAfter());
        smallest = Math.min(largest, 2 * options.concurrency());
        size = smallest;
    }

    void took(int messages) {
        messagesInHand += messages;
        creditsOwed += messages;
    }

    /** A thread has no work. If the window is full all the same, a few slow keys fill it, and must not hold up others. */
    void threadIdle() {
        if (messagesInHand >= size) {
            size = (int) Math.min(largest, messagesInHand + smallest);
        }
    }

    void giveBack(int messages, long bytes) {
        messagesInHand -= messages;
        lentMessages -= messages;
        lentBytes -= bytes;
    }

    /** The handlers took this long over so many messages. */
    void paced(int messages, long nanos) {
        long fitting = messages * WORK_IN_HAND.toNanos() / Math.max(1, nanos);
        long stepped = Math.max(size / LARGEST_STEP, Math.min(fitting, (long) size * LARGEST_STEP));
        size = (int) Math.max(smallest, Math.min(stepped, largest));
    }

    boolean hasLot() {
        return (size - lentMessages) * LOTS >= size || (maxBytes - lentBytes) * LOTS >= maxBytes;
    }

    boolean hasAny() {
        return freeMessages() > 0 || lentBytes < maxBytes;
    }

    /**
     * The window shrinks by keeping credits. But the cell takes a kept credit for a held message, and may wait for
     * the consumer to drain, so all go back once nothing is in hand.
     */
    private int freeMessages() {
        return (int) Math.max(size - lentMessages, messagesInHand == 0 ? creditsOwed : 0);
    }

    /** Lends all that is free. */
    ReceiveRequest.Builder lend() {
        int messages = freeMessages();
        long bytes = maxBytes - lentBytes;
        lentMessages += messages;
        creditsOwed = Math.max(0, creditsOwed - messages);
        lentBytes = maxBytes;
        return ReceiveRequest.newBuilder().setCreditMessages(messages).setCreditBytes(bytes);
    }
}
