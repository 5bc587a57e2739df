package io.cellbus.platform.relay;

import com.google.common.collect.MapMaker;
import io.cellbus.api.Limits;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Bounds the memory of all the relays in a process: the steps under way, and the batches that await an answer. */
public final class Capacity {
    private static final long HEAP_PER_STEP = 128L * Limits.MIB;
    private static final int MIN_STEPS = 4;

    /** About what an append takes besides its batch. */
    private static final int APPEND_BYTES = Limits.KIB;

    private final ConcurrentMap<String, Semaphore> shares =
            new MapMaker().weakValues().makeMap();
    private final int stepsAtOnce;
    private final Semaphore steps;
    private final Semaphore sending;
    private final int sendingBytes;

    public Capacity(long heapBytes) {
        this.stepsAtOnce = Math.clamp(heapBytes / HEAP_PER_STEP, MIN_STEPS, Integer.MAX_VALUE);
        this.steps = new Semaphore(stepsAtOnce, true);
        this.sendingBytes = Math.clamp(heapBytes / 16, Limits.BATCH_BYTES, 256 * Limits.MIB);
        this.sending = new Semaphore(sendingBytes, true);
    }

    /** One workspace takes at most half of the steps, however slow they are. */
    void inStep(String workspace, Runnable step) {
        Semaphore share = shares.computeIfAbsent(workspace, first -> new Semaphore(stepsAtOnce / 2, true));
        holding(share, () -> holding(steps, step));
    }

    private static void holding(Semaphore permits, Runnable work) {
        permits.acquireUninterruptibly();
        try {
            work.run();
        } finally {
            permits.release();
        }
    }

    /** Waits for room, then sends. */
    Future<?> sending(int bytes, Supplier<Future<?>> send) {
        int taken = Math.min(sendingBytes, bytes + APPEND_BYTES);
        sending.acquireUninterruptibly(taken);
        return Futures.attempt(() -> send.get().mapEmpty()).andThen(answered -> sending.release(taken));
    }
}
