package io.cellbus.platform.relay;

import com.google.common.collect.MapMaker;
import io.cellbus.api.Limits;
import io.cellbus.platform.Futures;
import io.cellbus.platform.WorkThreads;
import io.vertx.core.Future;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Bounds the work and the memory of a service's workers: the steps under way, and the batches that await an answer. */
public final class Capacity {
    /** A step may hold the largest message several times over. */
    private static final long HEAP_PER_STEP = 256L * Limits.MIB;

    private static final int MIN_STEPS = 2;

    /** About what an append takes besides its batch. */
    private static final int APPEND_BYTES = Limits.KIB;

    private static final long LONG_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ConcurrentMap<String, Semaphore> shares =
            new MapMaker().weakValues().makeMap();
    private final int stepsAtOnce;
    private final Semaphore running;

    /** The threads on which a step may wait for its next turn. */
    private final Semaphore spareThreads;

    private final Executor threads;
    private final Semaphore sending;
    private final int sendingBytes;

    @SuppressWarnings("ThreadLocalUsage") // Its threads are this instance's own.
    private final ThreadLocal<Turn> turns = new ThreadLocal<>();

    /** Steps get threads of their own, since a virtual thread keeps its core for as long as it computes. */
    public Capacity(long heapBytes, int spareThreads, IntFunction<Executor> newThreads) {
        this.stepsAtOnce = Math.clamp(Math.ceilDiv(heapBytes, HEAP_PER_STEP), MIN_STEPS, Integer.MAX_VALUE);
        this.running = new Semaphore(stepsAtOnce, true);
        this.spareThreads = new Semaphore(spareThreads);
        this.threads = newThreads.apply(stepsAtOnce + spareThreads);
        this.sendingBytes = Math.clamp(heapBytes / 16, Limits.BATCH_BYTES, 256 * Limits.MIB);
        this.sending = new Semaphore(sendingBytes, true);
    }

    private final class Turn {
        final Semaphore share;
        long startNanos;

        Turn(Semaphore share) {
            this.share = share;
        }

        void begin() {
            share.acquireUninterruptibly();
            running.acquireUninterruptibly();
            startNanos = System.nanoTime();
        }

        void end() {
            running.release();
            share.release();
        }
    }

    /** Runs the step in its turn, and waits for it. One workspace takes at most half of the turns. */
    public <T> T inStep(String workspace, Supplier<T> step) {
        Turn turn = new Turn(shares.computeIfAbsent(workspace, first -> new Semaphore(stepsAtOnce / 2, true)));
        turn.begin();
        try {
            return Futures.await(WorkThreads.run(threads, () -> {
                turns.set(turn);
                try {
                    return step.get();
                } finally {
                    turns.remove();
                }
            }));
        } finally {
            turn.end();
        }
    }

    /** As {@link #inStep}, for work with no result. */
    public void runInStep(String workspace, Runnable step) {
        inStep(workspace, () -> {
            step.run();
            return this;
        });
    }

    /** For work that cannot be broken off. If the calling step has run long, those that wait go first. */
    public void giveWay() {
        Turn turn = turns.get();
        if (turn != null && System.nanoTime() - turn.startNanos > LONG_TURN_NANOS && spareThreads.tryAcquire()) {
            turn.end();
            turn.begin();
            spareThreads.release();
        }
    }

    /** Waits for room, then sends. */
    Future<?> sending(int bytes, Supplier<Future<?>> send) {
        int taken = Math.min(sendingBytes, bytes + APPEND_BYTES);
        sending.acquireUninterruptibly(taken);
        return Futures.attempt(() -> send.get().mapEmpty()).andThen(answered -> sending.release(taken));
    }
}
