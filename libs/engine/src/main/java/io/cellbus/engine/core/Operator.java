package io.cellbus.engine.core;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;

/**
 * A node of a running plan. It has passed on all its output whenever a call returns. Times are microseconds. For one
 * thread at a time; after an exception it must be made anew.
 */
public interface Operator {
    /** The watermark before any other. */
    long NO_TIME = Long.MIN_VALUE;

    /** The watermark of an input that has ended. */
    long END_OF_TIME = Long.MAX_VALUE;

    /** Comes once in a query's life, before any input, and not after a {@link #load}. Later nodes start first. */
    default void start() {}

    void accept(int input, RowBatch batch);

    /**
     * Gives what is due, and returns the watermark of its output. It may be given one watermark several times.
     *
     * @param watermark the least among the inputs that it {@link #waitsFor}
     */
    default long advance(long watermark) {
        return watermark;
    }

    default boolean waitsFor(int input) {
        return true;
    }

    /** The least watermark at which it has given all that it holds back, or {@link #NO_TIME} if that is nothing. */
    default long pendingUntil() {
        return NO_TIME;
    }

    /** The least watermark at which it gives any of that, or {@link #END_OF_TIME}. */
    default long nextDue() {
        return END_OF_TIME;
    }

    /** How far the watermark of its output stays behind that of its input. */
    default long lag() {
        return 0;
    }

    /** Writes all of its state, or what changed since the last save or load. The bytes must mark their own end. */
    default void save(CodedOutputStream out, boolean whole) throws IOException {}

    /** Applies one save. A new operator gets the last whole one and then those after it, or all if none was whole. */
    default void load(CodedInputStream in) throws IOException {}
}
