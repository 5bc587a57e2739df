package io.cellbus.platform.rpc;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.util.concurrent.atomic.AtomicLong;

/** Bytes that requests, or replies, may hold at once. Thread-safe. */
public final class MemoryBudget {
    private static final int SMALL_BYTES = 64 * Limits.KIB;

    /** What tracking a message costs, so that a flood of empty ones is bounded too. */
    private static final int OVERHEAD_BYTES = Limits.KIB;

    private final long capacity;
    private final AtomicLong reserved = new AtomicLong();

    public MemoryBudget(long capacity) {
        this.capacity = capacity;
    }

    /** A share of the heap, with room for the largest request in any case. */
    public static MemoryBudget ofHeap() {
        return new MemoryBudget(Math.max(Runtime.getRuntime().maxMemory() / 8, Limits.REQUEST_BYTES * 5L / 4));
    }

    public static CellbusException exhausted() {
        return Reason.OVERLOADED.because("The server has no memory free for this call. Try again shortly.");
    }

    public static CellbusException tooSlow() {
        return Reason.REQUEST_TIMEOUT.because("The request's body arrived too slowly.");
    }

    /** Small amounts have headroom of their own, so that acknowledgements pass while bulk waits. */
    public boolean tryReserve(long bytes) {
        long limit = bytes <= SMALL_BYTES ? capacity + capacity / 4 : capacity;
        long charge = charge(bytes);
        if (reserved.addAndGet(charge) <= limit) {
            return true;
        }
        reserved.addAndGet(-charge);
        return false;
    }

    public void release(long bytes) {
        reserved.addAndGet(-charge(bytes));
    }

    /** A reply can be larger than the whole budget, and must still get its turn. */
    private long charge(long bytes) {
        return Math.min(bytes, capacity - capacity / 8) + OVERHEAD_BYTES;
    }

    public long reservedBytes() {
        return reserved.get();
    }
}
