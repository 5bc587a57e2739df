package io.cellbus.expr;

import java.util.Objects;

/** Rows that have input columns and no messages. */
public final class ColumnRows extends Rows {
    private int size;

    public ColumnRows() {
        super(CAPACITY);
    }

    /** So many rows, with room for no more. */
    public ColumnRows(int rows) {
        super(rows);
        size = rows;
    }

    public void resize(int rows) {
        size = Objects.checkIndex(rows, capacity + 1);
    }

    @Override
    public int size() {
        return size;
    }
}
