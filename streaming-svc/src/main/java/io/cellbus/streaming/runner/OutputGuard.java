package io.cellbus.streaming.runner;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;

/** Stops a step whose output grows too large, as when a join fans out. */
final class OutputGuard {
    /** What a step may give beyond what its state explains. */
    private static final long FREE_BYTES = 32L * Limits.MIB;

    /** Windows that close give about as much as they held. */
    private static final int OUTPUT_PER_STATE = 4;

    final Allowance allowance;
    final Chunking chunking;
    private final long maxStateBytes;
    private long stateBytes;
    private long read;

    OutputGuard(Allowance allowance, Chunking chunking, long maxStateBytes) {
        this.allowance = allowance;
        this.chunking = chunking;
        this.maxStateBytes = maxStateBytes;
    }

    void beginChunk(long readBefore) {
        read = readBefore;
        stateBytes = allowance.budget().used();
    }

    void grewTo(long bytes) {
        long explained =
                OUTPUT_PER_STATE * Math.max(stateBytes, allowance.budget().used());
        if (chunking.messages() > 1 && bytes > FREE_BYTES + explained) {
            throw chunking.shrink(read);
        }
        if (bytes - FREE_BYTES > Math.max(explained, maxStateBytes)) {
            throw Reason.TOO_LARGE.because("One message gives more output than maxStateBytes allows, which is "
                    + maxStateBytes + ". Raise that, and the query goes on from where it stopped.");
        }
        try {
            allowance.holdOutput(bytes);
        } catch (MemoryPool.Crowded e) {
            throw chunking.messages() > 1 ? chunking.shrink(read) : e;
        }
    }
}
