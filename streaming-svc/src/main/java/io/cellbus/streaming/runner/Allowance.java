package io.cellbus.streaming.runner;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.engine.core.Budget;
import io.cellbus.platform.relay.Capacity;
import java.util.function.Supplier;

/** One query's share of the {@link MemoryPool}: its state, and output that is unusually large. For its thread. */
final class Allowance implements Budget.Keeper, AutoCloseable {
    private static final int MIN_SLACK_BYTES = 16 * Limits.KIB;

    private final Capacity capacity;
    private final MemoryPool.Tenant tenant;
    private final long maxStateBytes;
    private final Supplier<CellbusException> tooLarge;
    private final Runnable check;
    private final Budget budget = new Budget(this);
    private long stateBytes;
    private long outputBytes;

    /** {@code wake} runs when the query must give up its memory, and {@code check} stops long work by throwing. */
    Allowance(Commons commons, Runnable wake, long maxStateBytes, Supplier<CellbusException> tooLarge, Runnable check) {
        this.capacity = commons.capacity;
        this.tenant = commons.pool.admit(wake);
        this.maxStateBytes = maxStateBytes;
        this.tooLarge = tooLarge;
        this.check = check;
    }

    Budget budget() {
        return budget;
    }

    @Override
    public long allow(long bytes) {
        if (bytes > maxStateBytes) {
            throw tooLarge.get();
        }
        stateBytes = Math.min(maxStateBytes, bytes + Math.max(MIN_SLACK_BYTES, bytes / 64));
        tenant.resize(stateBytes + outputBytes);
        return stateBytes;
    }

    @Override
    public void check() {
        capacity.giveWay();
        check.run();
        tenant.check();
    }

    @Override
    public long limit() {
        return maxStateBytes;
    }

    void holdOutput(long bytes) {
        if (bytes != outputBytes) {
            outputBytes = bytes;
            tenant.resize(stateBytes + outputBytes);
        }
    }

    /** Gives back what the state no longer takes. */
    void trim() {
        if (stateBytes > budget.used() + Math.max(MIN_SLACK_BYTES, budget.used() / 16)) {
            budget.forgetAllowance();
            stateBytes = budget.used();
            tenant.resize(stateBytes + outputBytes);
        }
    }

    @Override
    public void close() {
        tenant.close();
    }
}
