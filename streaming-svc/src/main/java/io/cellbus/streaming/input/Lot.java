package io.cellbus.streaming.input;

import io.cellbus.api.v1.StoredBatch;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The messages of one partition from an offset up to another. The batches may reach past both. */
public record Lot(int source, int partition, List<StoredBatch> batches, long from, long until) {
    /** Gives whole batches until it has given all or {@code enough} holds, and returns the offset that it got to. */
    public long forEachBatch(Consumer<StoredBatch> taker, BooleanSupplier enough) {
        for (int i = 0; i < batches.size() && batches.get(i).getFirstOffset() < until; i++) {
            long next =
                    i + 1 < batches.size() ? Math.min(until, batches.get(i + 1).getFirstOffset()) : until;
            if (next > from) {
                taker.accept(batches.get(i));
                if (enough.getAsBoolean()) {
                    return next;
                }
            }
        }
        return until;
    }
}
