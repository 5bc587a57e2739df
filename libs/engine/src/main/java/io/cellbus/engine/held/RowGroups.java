package io.cellbus.engine.held;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tree of rows for each key that has any. It is not saved: its owner fills it again as rows load. For one thread. */
public final class RowGroups {
    private static final int BYTES_PER_TREE = 40;

    private final Budget budget;
    private final KeyTable keys;
    private final List<@Nullable RowTree> trees = new ArrayList<>();

    public RowGroups(Budget budget) {
        this.budget = budget;
        this.keys = new KeyTable(budget);
    }

    public boolean isEmpty() {
        return keys.size() == 0;
    }

    public @Nullable RowTree find(RowCodec key) {
        int slot = keys.find(key.array(), key.length());
        return slot == KeyTable.ABSENT ? null : trees.get(slot);
    }

    /** The caller must add a row if the tree is empty. */
    public RowTree open(RowCodec key) {
        int slot = keys.intern(key.array(), key.length());
        if (slot == trees.size()) {
            trees.add(null);
        }
        RowTree tree = trees.get(slot);
        if (tree == null) {
            budget.charge(BYTES_PER_TREE);
            tree = new RowTree(this, slot);
            trees.set(slot, tree);
        }
        return tree;
    }

    void close(RowTree tree) {
        trees.set(tree.slot, null);
        keys.remove(tree.slot);
        budget.refund(BYTES_PER_TREE);
    }

    /** The first row of each tree, in the order of their arrival, which a load does not change. */
    public List<HeldRow> firstRows() {
        List<HeldRow> rows = new ArrayList<>(keys.size());
        for (RowTree tree : trees) {
            if (tree != null) {
                rows.add(Objects.requireNonNull(tree.first()));
            }
        }
        rows.sort(Comparator.comparingLong(HeldRow::number));
        return rows;
    }

    /** Gives its bytes back to the budget. Neither it nor its trees may be used again. */
    public void release() {
        budget.refund((long) BYTES_PER_TREE * keys.size());
        keys.release();
    }
}
