package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.window.TimeSlice;
import io.cellbus.engine.window.WindowGrid;
import io.cellbus.expr.vector.Column;
import org.jspecify.annotations.Nullable;

/** Aggregates by TUMBLE or HOP. A row is added once, to its slice of time, and a window merges its slices as it closes. */
final class SlicedAggregate extends PanedAggregate {
    private final WindowGrid grid;
    private final int time;
    private final SliceMerger merger;

    SlicedAggregate(PlanNode node, Wiring wiring) {
        super(node, node.getAggregate().getCallsList(), wiring);
        this.grid = new WindowGrid(node.getAggregate().getWindowing());
        this.time = node.getAggregate().getWindowing().getTime();
        this.merger = new SliceMerger(
                grid.windowsPerRow(),
                panes,
                () -> new Cells(node.getAggregate().getCallsList(), wiring),
                wiring.budget());
    }

    @Override
    @Nullable
    Pane paneOf(RowBatch batch, int row) {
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
            long end = grid.endOf(start);
            output.give(panes.keys(), merger.before(end), start, end);
            merger.dropBefore(grid.after(start));
        }
        output.flush();
        return watermark;
    }

    /** It skips those that hold no row. */
    private long nextWindow() {
        return Math.max(
                panes.droppedBefore(), grid.sliceAt(panes.byTime().firstKey()).firstWindow());
    }

    @Override
    public long pendingUntil() {
        return panes.byTime().isEmpty()
                ? NO_TIME
                : grid.endOf(grid.lastStartedBy(panes.byTime().lastKey()));
    }

    @Override
    public long nextDue() {
        return panes.byTime().isEmpty() ? END_OF_TIME : grid.endOf(nextWindow());
    }
}
