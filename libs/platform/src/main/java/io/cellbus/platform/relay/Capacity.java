package io.cellbus.platform.relay;

import com.google.common.collect.MapMaker;
import io.cellbus.api.Limits;
import io.cellbus.platform.Futures;
import io.cellbus.platform.WorkThreads;
import io.vertx.core.Future;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Bounds the work and the memory of a service's relays: the steps under way, and the batches that await an answer. */
public final class Capacity {
    /** A step may hold the largest message several times over. */
    private static final long HEAP_PER_STEP = 256L * Limits.MIB;

    private static final int MIN_STEPS = 2;

    /** About what an append takes besides its batch. */
    private static final int APPEND_BYTES = Limits.KIB;

    private final ConcurrentMap<String, Semaphore> shares =
            new MapMaker().weakValues().makeMap();
    private final int stepsAtOnce;
    private final Executor threads;
    private final Semaphore sending;
    private final int sendingBytes;

    /** Steps get threads of their own, since a virtual thread keeps its core for as long as it computes. */
    public Capacity(long heapBytes, IntFunction<Executor> newThreads) {
        this.stepsAtOnce = Math.clamp(Math.ceilDiv(heapBytes, HEAP_PER_STEP), MIN_STEPS, Integer.MAX_VALUE);
        this.threads = newThreads.apply(stepsAtOnce);
        this.sendingBytes = Math.clamp(heapBytes / 16, Limits.BATCH_BYTES, 256 * Limits.MIB);
        this.sending = new Semaphore(sendingBytes, true);
    }

    /** Runs the step in its turn, and waits for it. One workspace takes at most half of the threads. */
    public <T> T inStep(String workspace, Supplier<T> step) {
        Semaphore share = shares.computeIfAbsent(workspace, first -> new Semaphore(stepsAtOnce / 2, true));
        share.acquireUninterruptibly();
        try {
            return Futures.await(WorkThreads.run(threads, step));
        } finally {
            share.release();
        }
    }

    /** Waits for room, then sends. */
    Future<?> sending(int bytes, Supplier<Future<?>> send) {
        int taken = Math.min(sendingBytes, bytes + APPEND_BYTES);
        sending.acquireUninterruptibly(taken);
        return Futures.attempt(() -> send.get().mapEmpty()).andThen(answered -> sending.release(taken));
    }
}
