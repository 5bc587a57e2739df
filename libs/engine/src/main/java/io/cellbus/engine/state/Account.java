package io.cellbus.engine.state;

import io.cellbus.engine.core.Budget;

/** One owner's part of a budget, which it can give back all at once. For one thread. */
public final class Account {
    private final Budget budget;
    private long bytes;

    public Account(Budget budget) {
        this.budget = budget;
    }

    /** A negative change is a refund. */
    public void charge(long change) {
        bytes += change;
        budget.charge(change);
    }

    public void release() {
        budget.refund(bytes);
        bytes = 0;
    }
}
