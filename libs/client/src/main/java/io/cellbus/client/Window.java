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
    private int finishedUntold;

    Window(ConsumerOptions options) {
        maxBytes = options.maxBytes();
        largest = (int) Math.min(options.maxMessages(), options.stopAfter());
        smallest = Math.min(largest, 2 * options.concurrency());
        size = smallest;
    }

    void took(int messages) {
        messagesInHand += messages;
    }

    /** A thread has no work. If the window is full all the same, a few slow keys fill it, and must not hold up others. */
    void threadIdle() {
        if (messagesInHand >= size) {
            size = (int) Math.min(largest, messagesInHand + smallest);
        }
    }

    void giveBack(int messages, long bytes) {
        messagesInHand -= messages;
        finishedUntold += messages;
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

    /** The cell may be waiting to hear that nothing is in hand, even when the window has no credit to spare. */
    boolean hasAny() {
        return size > lentMessages || lentBytes < maxBytes || (messagesInHand == 0 && finishedUntold > 0);
    }

    /** Lends all that is free. The window shrinks by keeping credits. */
    ReceiveRequest.Builder lend() {
        ReceiveRequest.Builder credits = ReceiveRequest.newBuilder()
                .setCreditMessages((int) Math.max(0, size - lentMessages))
                .setCreditBytes(maxBytes - lentBytes)
                .setFinishedMessages(finishedUntold);
        lentMessages += credits.getCreditMessages();
        lentBytes = maxBytes;
        finishedUntold = 0;
        return credits;
    }
}
