package io.cellbus.streaming.input;

import java.util.function.BooleanSupplier;

/** What an {@link InputReader} feeds. A source is an index into the reader's list. Times are epoch microseconds. */
public interface Processor {
    /**
     * Takes in some of the lot, and goes on until it has all or {@code enough} holds.
     *
     * @return the offset that it got to
     */
    long take(Lot lot, BooleanSupplier enough);

    /** Lets go of a lot that it has taken part of. */
    default void dropLot() {}

    /** Comes before any lot of these partitions. The count may grow. */
    default void setPartitions(int source, int count) {}

    /** The partition with the least is read first. */
    default long watermark(int source, int partition) {
        return Long.MIN_VALUE;
    }

    default void setIdle(int source, int partition, boolean idle) {}

    /** The partitions that are idle still had nothing to read at this time. */
    default void advanceClock(long now) {}

    /** When it next wants {@link #advanceClock}. */
    default long nextFlushTime() {
        return Long.MAX_VALUE;
    }
}
