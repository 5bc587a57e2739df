package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** SUM, AVG and the variances, from a count and exact totals, so that neither order nor retraction leaves a trace. */
final class Moments implements Fold {
    private static final int TOTAL_BYTES = 20;

    private final Function function;
    private final int argument;
    private final Counts counts = new Counts();

    /** That of the values and, for a variance, that of their squares. */
    private final Totals[] totals;

    Moments(Function function, int argument, Term.Type type, Account account) {
        this.function = function;
        this.argument = argument;
        this.totals = new Totals[function == Function.SUM || function == Function.AVG ? 1 : 2];
        Arrays.setAll(totals, _ -> switch (type) {
            case DOUBLE -> new DoubleTotals(account);
            case DECIMAL, JSON -> new DecimalTotals(false, account);
            default -> new DecimalTotals(true, account);
        });
    }

    @Override
    public int bytesPerSlot() {
        return counts.bytesPerSlot() + totals.length * TOTAL_BYTES;
    }

    @Override
    public void resize(int slots) {
        counts.resize(slots);
        for (Totals total : totals) {
            total.resize(slots);
        }
    }

    @Override
    public void change(int slot, Column[] columns, int row, int sign) {
        counts.change(slot, columns, row, sign);
        if (counts.get(slot) == 0) {
            reset(slot);
            return;
        }
        totals[0].add(slot, columns[argument], row, sign);
        if (totals.length > 1) {
            totals[1].addSquare(slot, columns[argument], row, sign);
        }
    }

    @Override
    public void addAll(int[] slots, Column[] columns, int[] rows, int count) {
        counts.addAll(slots, columns, rows, count);
        totals[0].addAll(slots, columns[argument], rows, count);
        for (int i = 0; totals.length > 1 && i < count; i++) {
            totals[1].addSquare(slots[i], columns[argument], rows[i], 1);
        }
    }

    @Override
    public void merge(int slot, Fold from, int fromSlot) {
        Moments other = (Moments) from;
        counts.merge(slot, other.counts, fromSlot);
        for (int i = 0; i < totals.length; i++) {
            totals[i].merge(slot, other.totals[i], fromSlot);
        }
    }

    @Override
    public void result(int slot, Column out, int row) {
        long count = counts.get(slot);
        long freedom = function == Function.VAR_SAMP || function == Function.STDDEV_SAMP ? count - 1 : count;
        if (freedom <= 0) {
            out.setNull(row);
            return;
        }
        switch (function) {
            case SUM -> totals[0].giveSum(slot, out, row);
            case AVG -> totals[0].giveMean(slot, count, out, row);
            case VAR_POP, VAR_SAMP -> out.setDouble(row, variance(slot, freedom).doubleValue());
            default -> out.setDouble(row, rootOf(variance(slot, freedom)));
        }
    }

    private BigDecimal variance(int slot, long freedom) {
        BigDecimal count = BigDecimal.valueOf(counts.get(slot));
        return totals[1]
                .exact(slot)
                .multiply(count)
                .subtract(totals[0].exact(slot).pow(2))
                .divide(count.multiply(BigDecimal.valueOf(freedom)), MathContext.DECIMAL128);
    }

    /** A root may be in range although its square is not. */
    private static double rootOf(BigDecimal variance) {
        double rounded = variance.doubleValue();
        return rounded >= Double.MIN_NORMAL && Double.isFinite(rounded)
                ? Math.sqrt(rounded)
                : variance.sqrt(MathContext.DECIMAL128).doubleValue();
    }

    @Override
    public void reset(int slot) {
        counts.reset(slot);
        for (Totals total : totals) {
            total.reset(slot);
        }
    }

    @Override
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        counts.save(slot, out, whole);
        for (Totals total : totals) {
            total.save(slot, out);
        }
    }

    @Override
    public void load(int slot, CodedInputStream in) throws IOException {
        counts.load(slot, in);
        for (Totals total : totals) {
            total.load(slot, in);
        }
    }
}
