package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;

/** Totals of doubles that are rounded only when they are read. Each is a double and the error of its roundings. */
final class DoubleTotals extends Totals {
    /** Between this and its inverse, the error of a square is itself a double. */
    private static final double LEAST_SQUARED = 0x1p-400;

    private double[] sums = {};
    private double[] errors = {};

    DoubleTotals(Account account) {
        super(account);
    }

    @Override
    void resize(int slots) {
        super.resize(slots);
        sums = Arrays.copyOf(sums, slots);
        errors = Arrays.copyOf(errors, slots);
    }

    @Override
    void add(int slot, Column values, int row, int sign) {
        add(slot, sign * values.getDouble(row));
    }

    @Override
    void addAll(int[] slots, Column values, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            add(slots[i], values.getDouble(rows[i]));
        }
    }

    @Override
    void addSquare(int slot, Column values, int row, int sign) {
        double value = Math.abs(values.getDouble(row));
        if (value > LEAST_SQUARED && value < 1 / LEAST_SQUARED) {
            double square = value * value;
            add(slot, sign * square);
            add(slot, sign * Math.fma(value, value, -square));
        } else if (value != 0) {
            addToRest(slot, new BigDecimal(value).pow(2), sign);
        }
    }

    private void add(int slot, double value) {
        double sum = sums[slot] + value;
        double error = errorOf(sums[slot], value, sum);
        double allErrors = errors[slot] + error;
        // An overflow makes this NaN.
        if (errorOf(errors[slot], error, allErrors) == 0) {
            sums[slot] = sum;
            errors[slot] = allErrors;
        } else {
            addToRest(slot, wordsOf(slot), 1);
            sums[slot] = value;
            errors[slot] = 0;
        }
    }

    /** What a rounded sum lacks, by Knuth's two-sum. */
    private static double errorOf(double left, double right, double sum) {
        double taken = sum - left;
        return (left - (sum - taken)) + (right - taken);
    }

    @Override
    void merge(int slot, Totals from, int fromSlot) {
        super.merge(slot, from, fromSlot);
        DoubleTotals other = (DoubleTotals) from;
        add(slot, other.sums[fromSlot]);
        add(slot, other.errors[fromSlot]);
    }

    @Override
    void giveSum(int slot, Column out, int row) {
        out.setDouble(row, rounded(slot));
    }

    @Override
    void giveMean(int slot, long count, Column out, int row) {
        double sum = rounded(slot);
        out.setDouble(
                row, Double.isFinite(sum) ? sum / count : mean(slot, count).doubleValue());
    }

    private double rounded(int slot) {
        return hasRest(slot) ? exact(slot).doubleValue() : sums[slot] + errors[slot];
    }

    @Override
    BigDecimal wordsOf(int slot) {
        return new BigDecimal(sums[slot]).add(new BigDecimal(errors[slot]));
    }

    @Override
    void reset(int slot) {
        super.reset(slot);
        sums[slot] = 0;
        errors[slot] = 0;
    }

    @Override
    void save(int slot, CodedOutputStream out) throws IOException {
        super.save(slot, out);
        out.writeDoubleNoTag(sums[slot]);
        out.writeDoubleNoTag(errors[slot]);
    }

    @Override
    void load(int slot, CodedInputStream in) throws IOException {
        super.load(slot, in);
        sums[slot] = in.readDouble();
        errors[slot] = in.readDouble();
    }
}
