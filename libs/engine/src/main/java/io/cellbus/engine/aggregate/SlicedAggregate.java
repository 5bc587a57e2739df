package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.window.TimeSlice;
import io.cellbus.engine.window.WindowGrid;
import io.cellbus.expr.vector.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Aggregates by TUMBLE or HOP. A row is added once, to its slice of time, and a window merges its slices as it closes. */
final class SlicedAggregate extends PanedAggregate {
    private final WindowGrid grid;
    private final int time;

    /** The groups of the window that is being given. */
    private final Cells merged;

    /** By key, its cell among them plus 1, or 0. */
    private int[] mergedCells = {};

    SlicedAggregate(PlanNode node, Wiring wiring) {
        super(node, node.getAggregate().getCallsList(), wiring);
        this.grid = new WindowGrid(node.getAggregate().getWindowing());
        this.time = node.getAggregate().getWindowing().getTime();
        this.merged = new Cells(node.getAggregate().getCallsList(), wiring);
    }

    @Override
    @Nullable Pane paneOf(RowBatch batch, int row) {
        Column times = batch.columns()[time];
        if (times.isNull(row)) {
            return null;
        }
        TimeSlice slice = grid.sliceAt(times.getLong(row));
        return slice.admits(batch, row) ? panes.at(slice.start()) : null;
    }

    @Override
    public long advance(long watermark) {
        while (!panes.byTime().isEmpty() && nextDue() <= watermark) {
            long start = nextWindow();
            give(start, grid.endOf(start));
            panes.dropBefore(grid.after(start));
        }
        output.flush();
        return watermark;
    }

    /** It skips those that hold no row. */
    private long nextWindow() {
        return Math.max(panes.droppedBefore(), grid.sliceAt(panes.byTime().firstKey()).firstWindow());
    }

    private void give(long start, long end) {
        List<Pane> slices = List.copyOf(panes.byTime().headMap(end).values());
        if (slices.size() == 1) {
            IntList groups = slices.getFirst().cells;
            for (int i = 0; i < groups.size(); i++) {
                output.giveWithWindow(panes.key(panes.keyOf(groups.get(i))), cells, groups.get(i), start, end);
            }
            return;
        }
        IntList keys = merge(slices);
        for (int cell = 0; cell < keys.size(); cell++) {
            mergedCells[keys.get(cell)] = 0;
            output.giveWithWindow(panes.key(keys.get(cell)), merged, cell, start, end);
        }
        merged.freeAll();
    }

    /** Returns the key of each merged cell. */
    private IntList merge(List<Pane> slices) {
        if (mergedCells.length < panes.keySlots()) {
            mergedCells = new int[2 * panes.keySlots()];
        }
        IntList keys = new IntList();
        for (Pane slice : slices) {
            int[] targets = new int[slice.cells.size()];
            for (int i = 0; i < targets.length; i++) {
                int key = panes.keyOf(slice.cells.get(i));
                if (mergedCells[key] == 0) {
                    keys.add(key);
                    mergedCells[key] = keys.size();
                }
                targets[i] = mergedCells[key] - 1;
            }
            merged.allocateFirst(keys.size());
            merged.mergeAll(targets, cells, slice.cells);
        }
        return keys;
    }

    @Override
    public long pendingUntil() {
        return panes.byTime().isEmpty() ? NO_TIME : grid.endOf(grid.lastStartedBy(panes.byTime().lastKey()));
    }

    @Override
    public long nextDue() {
        return panes.byTime().isEmpty() ? END_OF_TIME : grid.endOf(nextWindow());
    }
}
