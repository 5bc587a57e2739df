package io.cellbus.engine.core;

import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers an operator's output a row at a time, and passes it on in batches. It has room for few rows between flushes,
 * so that an idle query is small. For one thread.
 */
public final class Emitter {
    private static final int RESTING_ROWS = 8;
    private final Column[] columns;
    private final Consumer<RowBatch> output;
    private final Budget budget;
    private long[] causes = new long[RESTING_ROWS];
    private boolean[] retractions = new boolean[RESTING_ROWS];
    private @Nullable Arrival arrival;
    private boolean anyRetraction;
    private int count;

    /** The size of the last batch, which the next is likely to have too. */
    private int expectedRows;

    public Emitter(int width, Wiring wiring) {
        this.columns = newColumns(width, RESTING_ROWS);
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
        if (count == causes.length) {
            makeRoom();
        }
        causes[count] = cause;
        retractions[count] = retraction;
        anyRetraction |= retraction;
        return count++;
    }

    private void makeRoom() {
        if (count == RowBatch.CAPACITY) {
            send();
        } else {
            resize(Math.min(RowBatch.CAPACITY, Math.max(4 * count, expectedRows)));
        }
    }

    private void resize(int capacity) {
        for (Column column : columns) {
            column.resize(capacity);
        }
        causes = Arrays.copyOf(causes, capacity);
        retractions = Arrays.copyOf(retractions, capacity);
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
        if (causes.length > RESTING_ROWS) {
            resize(RESTING_ROWS);
        }
    }

    private void send() {
        budget.check();
        output.accept(
                new RowBatch(columns, RowBatch.allRows(), count, causes, anyRetraction ? retractions : null, arrival));
        for (Column column : columns) {
            column.forget(count);
        }
        expectedRows = count;
        count = 0;
        anyRetraction = false;
    }
}
