package io.cellbus.streaming.runner;

import io.cellbus.engine.flow.Dataflow;
import io.cellbus.streaming.checkpoint.StepLoop;

/** How many messages a query runs at a time. Fewer, after a chunk gave too much output. It outlives the dataflow. */
final class Chunking {
    /** A step was dropped, and must be tried again in smaller chunks. */
    static final class Overflow extends RuntimeException {
        Overflow() {
            super(null, null, false, false);
        }
    }

    private static final int FACTOR = 32;

    private int messages = Dataflow.CHUNK_MESSAGES;
    private long carefulUntilRead;
    private long largestOutput;

    int messages() {
        return messages;
    }

    /** For a new lot, given how many messages the query has read. */
    int messagesAfter(long read) {
        if (read >= carefulUntilRead && largestOutput * FACTOR <= 2L * StepLoop.STEP_BYTES) {
            messages = Math.min(Dataflow.CHUNK_MESSAGES, messages * FACTOR);
        }
        largestOutput = 0;
        return messages;
    }

    void gave(long outputBytes) {
        largestOutput = Math.max(largestOutput, outputBytes);
    }

    Overflow shrink(long read) {
        carefulUntilRead = read + messages;
        messages = Math.max(1, messages / FACTOR);
        return new Overflow();
    }
}
