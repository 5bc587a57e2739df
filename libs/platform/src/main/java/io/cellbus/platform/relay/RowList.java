package io.cellbus.platform.relay;

import java.util.Arrays;

/** A list of rows of {@link Records}, in ascending order. */
public final class RowList {
    private int[] rows = new int[8];
    private int size;

    public void add(int row) {
        if (size == rows.length) {
            rows = Arrays.copyOf(rows, 2 * size);
        }
        rows[size++] = row;
    }

    public int get(int index) {
        return rows[index];
    }

    public int size() {
        return size;
    }
}
