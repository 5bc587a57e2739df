package io.cellbus.engine.core;

import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers an operator's output a row at a time, and passes it on in batches. For one thread. */
public final class Emitter {
    private final Column[] columns;
    private final Consumer<RowBatch> output;
    private final Budget budget;
    private final long[] causes = new long[RowBatch.CAPACITY];
    private final boolean[] retractions = new boolean[RowBatch.CAPACITY];
    private @Nullable Arrival arrival;
    private boolean anyRetraction;
    private int count;

    public Emitter(int width, Wiring wiring) {
        this.columns = newColumns(width, RowBatch.CAPACITY);
        this.output = wiring.output();
        this.budget = wiring.budget();
    }

    public static Column[] newColumns(int width, int capacity) {
        Column[] columns = new Column[width];
        Arrays.setAll(columns, index -> new Column(capacity));
        return columns;
    }

    public Column[] columns() {
        return columns;
    }

    /** For an operator that gives a message's rows as it arrives: they can still be late. It holds until a flush. */
    public void passOn(@Nullable Arrival arrival) {
        this.arrival = arrival;
    }

    /** Returns the new row, in which the caller must set every column. */
    public int add(long cause, boolean retraction) {
        if (count == RowBatch.CAPACITY) {
            send();
        }
        causes[count] = cause;
        retractions[count] = retraction;
        anyRetraction |= retraction;
        return count++;
    }

    /** Adds a row that starts with another's columns. */
    public int add(long cause, boolean retraction, Column[] from, int fromRow) {
        int row = add(cause, retraction);
        for (int i = 0; i < from.length; i++) {
            columns[i].copy(row, from[i], fromRow);
        }
        return row;
    }

    /** Ends each call of the operator. */
    public void flush() {
        if (count > 0) {
            send();
        }
        arrival = null;
    }

    private void send() {
        budget.check();
        output.accept(
                new RowBatch(columns, RowBatch.allRows(), count, causes, anyRetraction ? retractions : null, arrival));
        for (Column column : columns) {
            column.forget(count);
        }
        count = 0;
        anyRetraction = false;
    }
}
