package io.cellbus.engine.window;

import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.vector.Column;
import java.util.stream.LongStream;

/** Gives each row at once, for each of its TUMBLE or HOP windows. */
final class GridWindows implements Operator {
    private final WindowGrid grid;
    private final int time;
    private final int width;
    private final Emitter emitter;

    /** The starts and ends of the windows of one slice, in turn. */
    private long[] bounds = {};

    private long boundsOf = NO_TIME;

    GridWindows(Windowing windowing, int width, Wiring wiring) {
        this.grid = new WindowGrid(windowing);
        this.time = windowing.getTime();
        this.width = width;
        this.emitter = new Emitter(width, wiring);
    }

    @Override
    public void accept(int input, RowBatch batch) {
        emitter.passOn(batch.arrival());
        Column times = batch.columns()[time];
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (times.isNull(row)) {
                continue;
            }
            TimeSlice slice = grid.sliceAt(times.getLong(row));
            if (slice.admits(batch, row)) {
                findBounds(slice);
                for (int at = 0; at < bounds.length; at += 2) {
                    int added = emitter.add(batch.causes()[row], false, batch.columns(), row);
                    Windows.setBounds(emitter.columns(), width - 2, added, bounds[at], bounds[at + 1]);
                }
            }
        }
        emitter.flush();
    }

    private void findBounds(TimeSlice slice) {
        if (slice.start() == boundsOf) {
            return;
        }
        LongStream.Builder found = LongStream.builder().add(slice.firstWindow()).add(slice.firstEnd());
        for (long start = grid.after(slice.firstWindow()); start <= slice.start(); start = grid.after(start)) {
            found.add(start).add(grid.endOf(start));
        }
        bounds = found.build().toArray();
        boundsOf = slice.start();
    }
}
