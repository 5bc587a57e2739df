package io.cellbus.engine.window;

import io.cellbus.engine.core.RowBatch;

/**
 * A stretch of time in which no window starts or ends, so that all its rows have the same windows.
 *
 * @param firstWindow the start of the first window that ends after the slice starts
 * @param firstEnd that window's end
 */
public record TimeSlice(long start, long end, long firstWindow, long firstEnd) {
    public boolean holds(long time) {
        return time >= start && time < end;
    }

    /** Whether a row of this slice enters any window. It sets the row aside if it is late. */
    public boolean admits(RowBatch batch, int row) {
        if (firstWindow > start) {
            return false;
        }
        if (firstEnd <= batch.horizon(row)) {
            batch.rejectAsLate(row);
            return false;
        }
        return true;
    }
}
