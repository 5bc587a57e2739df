package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.LazyEmitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.window.Windows;

/** Writes the rows of an aggregate's groups that have closed. */
final class GroupRows {
    private final LazyEmitter output;
    private final int keys;

    GroupRows(PlanNode node, Wiring wiring) {
        this.output = new LazyEmitter(node.getTypesCount(), wiring);
        this.keys = node.getAggregate().getKeysCount();
    }

    void give(byte[] key, Cells cells, int cell, long time) {
        Emitter emitter = output.get();
        int row = emitter.add(RowBatch.causeAt(time), false);
        RowCodec.read(key, emitter.columns(), 0, row);
        cells.give(cell, emitter.columns(), keys, row);
    }

    void giveWithWindow(byte[] key, Cells cells, int cell, long start, long end) {
        Emitter emitter = output.get();
        int row = emitter.add(RowBatch.causeAt(end), false);
        RowCodec.read(key, emitter.columns(), 0, row);
        Windows.setBounds(emitter.columns(), keys, row, start, end);
        cells.give(cell, emitter.columns(), keys + 2, row);
    }

    void flush() {
        output.flush();
    }
}
