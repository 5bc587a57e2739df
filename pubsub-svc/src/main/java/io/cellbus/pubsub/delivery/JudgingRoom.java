package io.cellbus.pubsub.delivery;

import com.google.common.primitives.Ints;
import io.cellbus.api.Limits;
import io.cellbus.platform.WorkThreads;
import java.util.concurrent.Semaphore;

/**
 * The threads and the memory that all of a replica's {@link Judge}s share. Large messages have threads of their own,
 * since one cannot be broken off, and may take seconds and eight times its size.
 */
record JudgingRoom(FairShares ordinary, FairShares large, Semaphore waitingBytes) {
    static final int ORDINARY_BYTES = 64 * Limits.KIB;

    private static final long HEAP_PER_LARGE_THREAD = 400L * Limits.MIB;

    static JudgingRoom within(long heapBytes, int cores) {
        int largeThreads = Math.clamp(heapBytes / HEAP_PER_LARGE_THREAD, 1, cores);
        return new JudgingRoom(
                new FairShares(new WorkThreads("filter", cores), System::nanoTime),
                new FairShares(new WorkThreads("large-filter", largeThreads), System::nanoTime),
                new Semaphore(Ints.saturatedCast(heapBytes / 16)));
    }
}
