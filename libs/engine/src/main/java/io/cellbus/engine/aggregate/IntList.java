package io.cellbus.engine.aggregate;

import java.util.Arrays;

/** A list of ints without boxes. */
final class IntList {
    private int[] values = new int[2];
    private int size;

    void add(int value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, 2 * size);
        }
        values[size++] = value;
    }

    int get(int index) {
        return values[index];
    }

    int removeLast() {
        return values[--size];
    }

    int size() {
        return size;
    }

    /** Its first {@link #size} values count. */
    int[] array() {
        return values;
    }
}
