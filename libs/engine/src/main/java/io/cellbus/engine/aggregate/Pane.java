package io.cellbus.engine.aggregate;

/** The groups of one stretch of time. */
final class Pane {
    final long time;

    /** In the order in which their first rows came. */
    final IntList cells = new IntList();

    /** Those that the next save must hold, with the new ones in their order. */
    IntList changed = new IntList();

    /** A hash table of the first {@link #indexed} cells, each plus 1. Only rows that come out of order need it. */
    private int[] index = {};

    private int indexed;

    Pane(long time) {
        this.time = time;
    }

    /** Returns the key's cell, or {@link KeyTable#ABSENT}. */
    int find(int key, int[] keyOfCell) {
        if (2 * cells.size() >= index.length) {
            index = new int[4 * Integer.highestOneBit(cells.size() + 1)];
            indexed = 0;
        }
        for (; indexed < cells.size(); indexed++) {
            int cell = cells.get(indexed);
            index[bucketOf(keyOfCell[cell], keyOfCell)] = cell + 1;
        }
        return index[bucketOf(key, keyOfCell)] - 1;
    }

    private int bucketOf(int key, int[] keyOfCell) {
        int mask = index.length - 1;
        int at = (key * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
        while (index[at] != 0 && keyOfCell[index[at] - 1] != key) {
            at = (at + 1) & mask;
        }
        return at;
    }
}
