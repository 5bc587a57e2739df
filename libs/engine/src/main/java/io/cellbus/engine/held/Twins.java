package io.cellbus.engine.held;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the row that a retraction names: the latest with the same bytes. For one thread. */
final class Twins {
    private final Budget budget;
    private final KeyTable values;
    private final List<@Nullable HeldRow> latest = new ArrayList<>();

    Twins(Budget budget) {
        this.budget = budget;
        this.values = new KeyTable(budget);
    }

    void add(HeldRow row) {
        int slot = values.internShared(row.bytes);
        if (slot == latest.size()) {
            latest.add(null);
        }
        row.earlierTwin = latest.set(slot, row);
        if (row.earlierTwin == null) {
            // The table shares the row's bytes, which are charged already.
            budget.refund(row.bytes.length);
        }
    }

    HeldRow latest(RowCodec value) {
        int slot = values.find(value.array(), value.length());
        if (slot == KeyTable.ABSENT) {
            throw new IllegalStateException("A row was retracted that had not been given.");
        }
        return Objects.requireNonNull(latest.get(slot));
    }

    /** Twins must go latest first, unless all of them go before anything else is done. */
    void remove(HeldRow row) {
        int slot = values.find(row.bytes, row.bytes.length);
        HeldRow gone = Objects.requireNonNull(latest.get(slot));
        latest.set(slot, gone.earlierTwin);
        if (gone.earlierTwin == null) {
            values.remove(slot);
            budget.charge(row.bytes.length);
        }
    }
}
