package io.cellbus.pubsub.delivery;

import io.cellbus.pubsub.log.LogBatch;

/** What becomes of an offset that a cursor reaches. All but the first are settled without a delivery. */
enum Fate {
    DELIVERED,
    /** Compacted away, or erased by its key. */
    GONE,
    /** Removed by a hard limit or an erasure of offsets. */
    LOST;

    /** Neighbouring offsets of one fate. */
    record Run(long start, long end, Fate fate) {}

    /** The run from an offset of the batch, cut at {@code limit}. */
    static Run runAt(LogBatch batch, long start, long limit) {
        long message = batch.nextMessage(start);
        return message == start
                ? new Run(start, Math.min(limit, batch.runEnd(start)), DELIVERED)
                : new Run(start, Math.min(limit, message), batch.wasRemoved() ? LOST : GONE);
    }
}
