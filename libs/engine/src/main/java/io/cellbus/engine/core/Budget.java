package io.cellbus.engine.core;

/** Counts the heap that a query's state takes, and lets its driver stop it. For the query's thread. */
public final class Budget {
    /** Either method stops the query by throwing. */
    public interface Keeper {
        /** Returns how much the state may take before it asks again, which is at least {@code bytes}. */
        long allow(long bytes);

        /** Comes at least once for each batch of work. */
        default void check() {}

        /** The most that it will ever allow. */
        default long limit() {
            return Long.MAX_VALUE;
        }
    }

    private final Keeper keeper;
    private long used;
    private long allowed;

    public Budget(Keeper keeper) {
        this.keeper = keeper;
    }

    public static Budget unlimited() {
        return new Budget(bytes -> Long.MAX_VALUE);
    }

    /** Comes before a large allocation, and before or after a small one. */
    public void charge(long bytes) {
        used += bytes;
        if (used > allowed) {
            allowed = keeper.allow(used);
        }
    }

    public void refund(long bytes) {
        used -= bytes;
    }

    public long used() {
        return used;
    }

    /** Whether it is time to let go of what is kept only in case. */
    public boolean isHalfSpent() {
        return used > keeper.limit() / 2;
    }

    /** Makes the next charge ask again, so that the keeper can take back what is not used. */
    public void forgetAllowance() {
        allowed = 0;
    }

    /** For a long loop that may give no rows. */
    public void check() {
        keeper.check();
    }
}
