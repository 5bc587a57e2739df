package io.cellbus.platform.relay;

import io.cellbus.api.Limits;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Bounds the memory of all the relays in a process: the steps under way, and the batches that await an answer. */
public final class Capacity {
    private static final long HEAP_PER_STEP = 128L * Limits.MIB;
    private static final int MIN_STEPS = 4;

    /** About what an append takes besides its batch. */
    private static final int APPEND_BYTES = Limits.KIB;

    private final Semaphore steps;
    private final Semaphore sending;
    private final int sendingBytes;

    public Capacity(long heapBytes) {
        this.steps = new Semaphore(Math.clamp(heapBytes / HEAP_PER_STEP, MIN_STEPS, Integer.MAX_VALUE), true);
        this.sendingBytes = Math.clamp(heapBytes / 16, Limits.BATCH_BYTES, 256 * Limits.MIB);
        this.sending = new Semaphore(sendingBytes, true);
    }

    void inStep(Runnable step) {
        steps.acquireUninterruptibly();
        try {
            step.run();
        } finally {
            steps.release();
        }
    }

    /** Waits for room, then sends. */
    Future<?> sending(int bytes, Supplier<Future<?>> send) {
        int taken = Math.min(sendingBytes, bytes + APPEND_BYTES);
        sending.acquireUninterruptibly(taken);
        return Futures.attempt(() -> send.get().mapEmpty()).andThen(answered -> sending.release(taken));
    }
}
