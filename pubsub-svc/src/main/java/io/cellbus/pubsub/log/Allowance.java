package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;

/** How much more one read or pull may take. Its first message always fits, so that no size can stall a reader. */
public final class Allowance {
    private static final int DEFAULT_MESSAGES = 100;

    private long messagesLeft;
    private long bytesLeft;
    private long bytesTaken;

    public Allowance(long messages, long bytes) {
        this.messagesLeft = messages;
        this.bytesLeft = bytes;
    }

    /** From a request's fields, where 0 asks for the default and more than the limit gets the limit. */
    public static Allowance requested(int messages, int bytes) {
        if (messages < 0 || bytes < 0) {
            throw Reason.INVALID_ARGUMENT.because("The most messages or bytes to return cannot be negative.");
        }
        return new Allowance(
                messages == 0 ? DEFAULT_MESSAGES : Math.min(messages, Limits.MESSAGES_PER_READ),
                bytes == 0 ? Limits.READ_BYTES : Math.min(bytes, Limits.READ_BYTES));
    }

    public Allowance copy() {
        return new Allowance(messagesLeft, bytesLeft);
    }

    /** What is left, for one of several sources to take from. Only the first message of them all always fits. */
    public Allowance rest() {
        Allowance rest = copy();
        rest.bytesTaken = bytesTaken;
        return rest;
    }

    /** Takes what a source took from its {@link #rest}. */
    public void charge(long messages, Allowance rest) {
        bytesLeft = rest.bytesLeft;
        bytesTaken = rest.bytesTaken;
        messagesLeft = bytesLeft <= 0 ? 0 : messagesLeft - messages;
    }

    public boolean hasRoom() {
        return messagesLeft > 0;
    }

    public long bytesTaken() {
        return bytesTaken;
    }

    public void limitMessages(long messages) {
        messagesLeft = Math.min(messagesLeft, messages);
    }

    /** Takes what fits of the offsets from {@code start} up to {@code end}, and returns where that ends. */
    public long take(LogBatch batch, long start, long end) {
        long wanted = Math.min(end, start + messagesLeft);
        long fitting = batch.bytesOf(start, wanted) <= bytesLeft ? wanted : longestFit(batch, start, wanted);
        int bytes = batch.bytesOf(start, fitting);
        bytesLeft -= bytes;
        bytesTaken += bytes;
        messagesLeft = fitting < wanted || bytesLeft <= 0 ? 0 : messagesLeft - (fitting - start);
        return fitting;
    }

    private long longestFit(LogBatch batch, long start, long tooLong) {
        long fits = start;
        long over = tooLong;
        while (over - fits > 1) {
            long middle = (fits + over) >>> 1;
            if (batch.bytesOf(start, middle) <= bytesLeft) {
                fits = middle;
            } else {
                over = middle;
            }
        }
        return fits == start && bytesTaken == 0 ? start + 1 : fits;
    }
}
