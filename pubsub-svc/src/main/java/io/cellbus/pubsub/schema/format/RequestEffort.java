package io.cellbus.pubsub.schema.format;

import io.cellbus.api.Reason;

/** Bounds the steps of all a request's checks by its bytes, however small its messages are. For one thread. */
public final class RequestEffort {
    /** Lets a few thousand small messages take more than their bytes earn. */
    private static final long BASE_STEPS = 5_000_000;

    /** A worker's batch gathers many requests, and its publishers cannot be told to send fewer. */
    private static final long WORKER_STEPS = 100 * BASE_STEPS;

    /** The least that a message takes in a request besides its payload. */
    private static final int FRAMING_BYTES = 2;

    private long stepsLeft = BASE_STEPS;

    /** Counts a check that has ended. */
    public void add(Effort check, int payloadBytes) {
        stepsLeft += Effort.STEPS_PER_BYTE * (payloadBytes + FRAMING_BYTES) - check.spent();
    }

    /** For a message that a worker copies. Its check fails alone, where another's would fail the request. */
    public Effort forWorker(int payloadBytes) {
        return new Effort(payloadBytes, stepsLeft + WORKER_STEPS + Effort.STEPS_PER_BYTE * FRAMING_BYTES);
    }

    /** Before each check. */
    public void requireLeft() {
        if (stepsLeft < 0) {
            throw Reason.TOO_LARGE.because("Checking these messages takes more work than is allowed for their size."
                    + " Send fewer at a time, or simplify the schema.");
        }
    }
}
