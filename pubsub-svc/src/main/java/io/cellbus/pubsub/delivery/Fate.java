package io.cellbus.pubsub.delivery;

/** What becomes of an offset that a cursor reaches. */
enum Fate {
    DELIVERED,
    /** Compacted away, erased by its key, or cancelled. */
    GONE,
    /** Removed by a hard limit or an erasure of offsets. */
    LOST,
    EXPIRED,
    /** It does not match the subscription's subjects or filter. */
    SKIPPED,
    /** Set aside until its delivery time. */
    PARKED,
    /** Something has to be fetched first. */
    UNDECIDED;

    /** Neighbouring offsets of one fate, and the earliest delivery time among them. */
    record Run(long start, long end, Fate fate, long dueMillis) {
        Run(long start, long end, Fate fate) {
            this(start, end, fate, 0);
        }

        long size() {
            return end - start;
        }
    }
}
