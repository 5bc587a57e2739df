package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;

/** Totals of integers or decimals, each an unscaled long while that suffices. */
final class DecimalTotals extends Totals {
    private final boolean integers;
    private long[] sums = {};
    private byte[] scales = {};

    /** @param integers a sum must fit in a long */
    DecimalTotals(boolean integers, Account account) {
        super(account);
        this.integers = integers;
    }

    @Override
    void resize(int slots) {
        super.resize(slots);
        sums = Arrays.copyOf(sums, slots);
        scales = Arrays.copyOf(scales, slots);
    }

    @Override
    void add(int slot, Column values, int row, int sign) {
        long unscaled = values.getLong(row);
        if (values.kind(row) == Kind.EXACT && unscaled != Long.MIN_VALUE) {
            add(slot, sign * unscaled, values.scale(row));
        } else {
            addToRest(slot, values.getDecimal(row), sign);
        }
    }

    @Override
    void addAll(int[] slots, Column values, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            add(slots[i], values, rows[i], 1);
        }
    }

    @Override
    void addSquare(int slot, Column values, int row, int sign) {
        long unscaled = values.getLong(row);
        int scale = 2 * values.scale(row);
        if (values.kind(row) == Kind.EXACT && unscaled == (int) unscaled && scale <= Column.MAX_SCALE) {
            add(slot, sign * unscaled * unscaled, scale);
        } else {
            addToRest(slot, values.getDecimal(row).pow(2), sign);
        }
    }

    private void add(int slot, long unscaled, int scale) {
        if (scale == scales[slot] && !overflows(sums[slot], unscaled)) {
            sums[slot] += unscaled;
        } else {
            addAligned(slot, unscaled, scale);
        }
    }

    private void addAligned(int slot, long unscaled, int scale) {
        int common = Math.max(scale, scales[slot]);
        long held = Decimals.withMorePlaces(sums[slot], common - scales[slot]);
        long added = Decimals.withMorePlaces(unscaled, common - scale);
        if (held == Decimals.OVERFLOW || added == Decimals.OVERFLOW || overflows(held, added)) {
            addToRest(slot, wordsOf(slot), 1);
            sums[slot] = unscaled;
            scales[slot] = (byte) scale;
        } else {
            sums[slot] = held + added;
            scales[slot] = (byte) common;
        }
    }

    private static boolean overflows(long left, long right) {
        long sum = left + right;
        return ((left ^ sum) & (right ^ sum)) < 0;
    }

    @Override
    void merge(int slot, Totals from, int fromSlot) {
        super.merge(slot, from, fromSlot);
        DecimalTotals other = (DecimalTotals) from;
        add(slot, other.sums[fromSlot], other.scales[fromSlot]);
    }

    @Override
    void giveSum(int slot, Column out, int row) {
        if (!hasRest(slot)) {
            out.setExact(row, sums[slot], scales[slot]);
            return;
        }
        out.setDecimal(row, exact(slot));
        if (integers && out.kind(row) != Kind.EXACT) {
            throw Fault.FAILED;
        }
    }

    @Override
    void giveMean(int slot, long count, Column out, int row) {
        if (!hasRest(slot) && sums[slot] % count == 0) {
            out.setExact(row, sums[slot] / count, scales[slot]);
        } else {
            out.setDecimal(row, mean(slot, count));
        }
    }

    @Override
    BigDecimal wordsOf(int slot) {
        return BigDecimal.valueOf(sums[slot], scales[slot]);
    }

    @Override
    void reset(int slot) {
        super.reset(slot);
        sums[slot] = 0;
        scales[slot] = 0;
    }

    @Override
    void save(int slot, CodedOutputStream out) throws IOException {
        super.save(slot, out);
        out.writeSInt64NoTag(sums[slot]);
        out.writeRawByte(scales[slot]);
    }

    @Override
    void load(int slot, CodedInputStream in) throws IOException {
        super.load(slot, in);
        sums[slot] = in.readSInt64();
        scales[slot] = in.readRawByte();
    }
}
