package io.cellbus.pubsub.schema.format;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;

/** Bounds the steps of one check, since a small schema can demand work that doubles with each level. For one thread. */
public final class Effort {
    static final long STEPS_PER_BYTE = 200;

    private static final long BASE_STEPS = 20_000;
    private static final long MAX_STEPS = 50_000_000;

    private final long allowed;
    private long stepsLeft;

    /** For checking this many bytes. */
    public Effort(long bytes) {
        this(bytes, BASE_STEPS);
    }

    /** With no more than the spare steps on top of what the bytes earn. */
    Effort(long bytes, long spareSteps) {
        this.allowed = Math.min(MAX_STEPS, Math.min(BASE_STEPS, spareSteps) + STEPS_PER_BYTE * bytes);
        this.stepsLeft = allowed;
    }

    /** Steps that were refused are not counted. */
    long spent() {
        return allowed - Math.max(0, stepsLeft);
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
