package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.Arrays;

/** COUNT. */
final class Counts implements Fold {
    private long[] counts = {};

    long get(int slot) {
        return counts[slot];
    }

    @Override
    public int bytesPerSlot() {
        return Long.BYTES;
    }

    @Override
    public void resize(int slots) {
        counts = Arrays.copyOf(counts, slots);
    }

    @Override
    public void change(int slot, Column[] columns, int row, int sign) {
        counts[slot] += sign;
    }

    @Override
    public void addAll(int[] slots, Column[] columns, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            counts[slots[i]]++;
        }
    }

    @Override
    public void merge(int slot, Fold from, int fromSlot) {
        counts[slot] += ((Counts) from).counts[fromSlot];
    }

    @Override
    public void mergeAll(int[] slots, Fold from, int[] fromSlots, int count) {
        long[] others = ((Counts) from).counts;
        for (int i = 0; i < count; i++) {
            counts[slots[i]] += others[fromSlots[i]];
        }
    }

    @Override
    public void result(int slot, Column out, int row) {
        out.setLong(row, counts[slot]);
    }

    @Override
    public void reset(int slot) {
        counts[slot] = 0;
    }

    @Override
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt64NoTag(counts[slot]);
    }

    @Override
    public void load(int slot, CodedInputStream in) throws IOException {
        counts[slot] = in.readUInt64();
    }
}
