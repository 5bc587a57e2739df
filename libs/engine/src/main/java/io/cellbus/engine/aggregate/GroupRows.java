package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.window.Windows;

/** Writes the rows of an aggregate's groups that have closed. */
final class GroupRows {
    private final Emitter emitter;
    private final PendingArrays arrays;
    private final int keyCount;
    private final boolean withWindow;

    GroupRows(PlanNode node, Wiring wiring) {
        this.emitter = new Emitter(node.getTypesCount(), wiring);
        this.arrays = new PendingArrays(node, node.getAggregate().getCallsList());
        this.keyCount = node.getAggregate().getKeysCount();
        this.withWindow = node.getAggregate().hasWindowing();
    }

    /** Gives the groups of one window a column at a time. */
    void give(GroupKeys keys, Groups groups, long start, long end) {
        for (int done = 0; done < groups.size(); ) {
            int first = addRow(start, end);
            int count = arrays.any() ? 1 : Math.min(groups.size() - done, RowBatch.CAPACITY - first);
            for (int i = 1; i < count; i++) {
                addRow(start, end);
            }
            for (int i = 0; i < count; i++) {
                keys.toRow(groups.keys().get(done + i), emitter.columns(), first + i);
            }
            groups.accumulators().giveAll(groups.cells(), done, count, emitter.columns(), firstResult(), first);
            arrays.note(emitter, first);
            done += count;
        }
    }

    void give(byte[] key, Cells cells, int cell, long start, long end) {
        int row = addRow(start, end);
        RowCodec.read(key, emitter.columns(), 0, row);
        cells.give(cell, emitter.columns(), firstResult(), row);
        arrays.note(emitter, row);
    }

    private int addRow(long start, long end) {
        int row = emitter.add(RowBatch.causeAt(end), false);
        if (withWindow) {
            Windows.setBounds(emitter.columns(), keyCount, row, start, end);
        }
        return row;
    }

    private int firstResult() {
        return withWindow ? keyCount + 2 : keyCount;
    }

    void flush() {
        emitter.flush();
    }
}
