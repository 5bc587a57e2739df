package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An exact total in each slot: a part in machine words, and a rest, which is seldom needed, for what they cannot hold. */
abstract sealed class Totals permits DecimalTotals, DoubleTotals {
    private static final int REST_BYTES = 96;

    private final Account account;
    private @Nullable BigDecimal[] rests = {};

    Totals(Account account) {
        this.account = account;
    }

    abstract void add(int slot, Column values, int row, int sign);

    abstract void addAll(int[] slots, Column values, int[] rows, int count);

    abstract void addSquare(int slot, Column values, int row, int sign);

    abstract void giveSum(int slot, Column out, int row);

    abstract void giveMean(int slot, long count, Column out, int row);

    abstract BigDecimal wordsOf(int slot);

    void resize(int slots) {
        rests = Arrays.copyOf(rests, slots);
    }

    void merge(int slot, Totals from, int fromSlot) {
        BigDecimal rest = from.rests[fromSlot];
        if (rest != null) {
            addToRest(slot, rest, 1);
        }
    }

    void reset(int slot) {
        if (hasRest(slot)) {
            setRest(slot, null);
        }
    }

    void save(int slot, CodedOutputStream out) throws IOException {
        BigDecimal rest = rests[slot];
        out.writeStringNoTag(rest == null ? "" : rest.toString());
    }

    void load(int slot, CodedInputStream in) throws IOException {
        String rest = in.readString();
        setRest(slot, rest.isEmpty() ? null : new BigDecimal(rest));
    }

    final BigDecimal exact(int slot) {
        BigDecimal rest = rests[slot];
        return rest == null ? wordsOf(slot) : rest.add(wordsOf(slot));
    }

    final BigDecimal mean(int slot, long count) {
        return exact(slot).divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
    }

    final boolean hasRest(int slot) {
        return rests[slot] != null;
    }

    final void addToRest(int slot, BigDecimal value, int sign) {
        BigDecimal signed = sign < 0 ? value.negate() : value;
        BigDecimal rest = rests[slot];
        setRest(slot, rest == null ? signed : rest.add(signed));
    }

    private void setRest(int slot, @Nullable BigDecimal rest) {
        account.charge(bytesOf(rest) - bytesOf(rests[slot]));
        rests[slot] = rest;
    }

    private static int bytesOf(@Nullable BigDecimal rest) {
        return rest == null ? 0 : REST_BYTES + rest.unscaledValue().bitLength() / Byte.SIZE;
    }
}
