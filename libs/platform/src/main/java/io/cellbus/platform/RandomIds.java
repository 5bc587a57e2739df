package io.cellbus.platform;

import java.util.UUID;

/** Ids are random because a sequence repeats itself after a failover that loses commits. */
public final class RandomIds {
    private RandomIds() {}

    /** Positive. */
    public static long next() {
        UUID random = UUID.randomUUID();
        return Math.max(1, (random.getMostSignificantBits() ^ random.getLeastSignificantBits()) >>> 1);
    }
}
