package io.cellbus.pubsub.schema.format;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;

/** Bounds the steps of one check, since a small schema can demand work that doubles with each level. For one thread. */
final class Effort {
    private static final long BASE_STEPS = 20_000;
    private static final long STEPS_PER_BYTE = 200;
    private static final long MAX_STEPS = 50_000_000;

    private long stepsLeft;

    /** For checking this many bytes. */
    Effort(long bytes) {
        this.stepsLeft = Math.min(MAX_STEPS, BASE_STEPS + STEPS_PER_BYTE * bytes);
    }

    void spend(long steps) {
        stepsLeft -= steps;
        if (stepsLeft < 0) {
            throw exhausted();
        }
    }

    static CellbusException exhausted() {
        return Reason.TOO_LARGE.because("The check takes more work than is allowed for its size. Simplify the schema.");
    }
}
