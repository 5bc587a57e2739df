package io.cellbus.expr;

import java.util.Objects;

/** Rows that have input columns and no messages. */
public final class ColumnRows extends Rows {
    private int size;

    public void resize(int rows) {
        size = Objects.checkIndex(rows, CAPACITY + 1);
    }

    @Override
    public int size() {
        return size;
    }
}
