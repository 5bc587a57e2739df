package io.cellbus.engine.core;

import io.cellbus.expr.Rows;
import io.cellbus.expr.vector.Column;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way from one operator to the next. The receiver may change nothing, and may keep nothing after the call
 * but the bytes of text, which are never overwritten. Columns and the other arrays are indexed by the selected rows.
 *
 * @param rows the first {@code count} are the selected rows, ascending
 * @param causes what gave rise to each row: a message's number, from 0, or what {@link #causeAt} gives
 * @param retractions null if there are only insertions
 * @param arrival null once the rows have passed an operator that keeps state
 */
@SuppressWarnings("ArrayRecordComponent") // Batches are never compared.
public record RowBatch(
        Column[] columns,
        int[] rows,
        int count,
        long[] causes,
        boolean @Nullable [] retractions,
        @Nullable Arrival arrival) {
    public static final int CAPACITY = Rows.CAPACITY;

    private static final int[] ALL_ROWS = IntStream.range(0, CAPACITY).toArray();

    /** The selection of every row. Nobody may write to it. */
    public static int[] allRows() {
        return ALL_ROWS;
    }

    /** The cause of the rows that became due at an event time. */
    public static long causeAt(long time) {
        return time | Long.MIN_VALUE;
    }

    public boolean retracts(int row) {
        return retractions != null && retractions[row];
    }

    /** An operator that waits on time judges a row against this. */
    public long horizon(int row) {
        return arrival == null ? Operator.NO_TIME : arrival.horizon(causes[row]);
    }

    /** Sets the row's message aside. Only a row with a horizon can be late. */
    public void rejectAsLate(int row) {
        Objects.requireNonNull(arrival).rejectAsLate(causes[row]);
    }
}
