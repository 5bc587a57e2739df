package io.cellbus.engine.aggregate;

import io.cellbus.engine.state.KeyTable;

/** The groups of one stretch of time. */
final class Pane {
    final long time;

    /** In the order in which their first rows came. */
    final Groups groups;

    /** Those that the next save must hold, with the new ones in their order. */
    Groups changed;

    /** A hash table of the places of the first groups, each plus 1. Only rows that come out of order need it. */
    private int[] index = {};

    private int indexed;

    Pane(long time, Cells cells) {
        this.time = time;
        this.groups = new Groups(cells);
        this.changed = new Groups(cells);
    }

    /** Returns the key's cell, or {@link KeyTable#ABSENT}. */
    int find(int key) {
        if (2 * groups.size() >= index.length) {
            index = new int[4 * Integer.highestOneBit(groups.size() + 1)];
            indexed = 0;
        }
        for (; indexed < groups.size(); indexed++) {
            index[bucketOf(groups.keys().get(indexed))] = indexed + 1;
        }
        int place = index[bucketOf(key)];
        return place == 0 ? KeyTable.ABSENT : groups.cells().get(place - 1);
    }

    private int bucketOf(int key) {
        int mask = index.length - 1;
        int at = (key * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
        while (index[at] != 0 && groups.keys().get(index[at] - 1) != key) {
            at = (at + 1) & mask;
        }
        return at;
    }
}
