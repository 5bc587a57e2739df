package io.cellbus.engine.aggregate;

/** Groups in their order: each one's number in {@link GroupKeys}, and its cell among the accumulators. */
record Groups(IntList keys, IntList cells, Cells accumulators) {
    Groups(Cells accumulators) {
        this(new IntList(), new IntList(), accumulators);
    }

    void add(int key, int cell) {
        keys.add(key);
        cells.add(cell);
    }

    int size() {
        return keys.size();
    }
}
