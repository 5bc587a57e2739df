package io.cellbus.engine.state;

import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Emitter;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.util.Arrays;
import java.util.List;

/** Compares rows by sort keys, in columns or as {@link RowCodec#row} packed them. For one thread. */
public final class RowOrder {
    private final int[] columns;
    private final boolean[] descending;
    private final boolean[] nullsFirst;
    private final Term.Type leadingType;

    /** Two rows, as far as their last sort column. */
    private final Column[] unpacked;

    public RowOrder(List<SortKey> keys, List<Term.Type> types) {
        columns = keys.stream().mapToInt(SortKey::getColumn).toArray();
        descending = new boolean[columns.length];
        nullsFirst = new boolean[columns.length];
        for (int i = 0; i < columns.length; i++) {
            descending[i] = keys.get(i).getDescending();
            nullsFirst[i] = keys.get(i).getNullsFirst();
        }
        leadingType = keys.isEmpty() ? Term.Type.TYPE_UNSPECIFIED : types.get(columns[0]);
        unpacked = Emitter.newColumns(Arrays.stream(columns).max().orElse(-1) + 1, 2);
    }

    public int compare(Column[] left, int leftRow, Column[] right, int rightRow) {
        for (int i = 0; i < columns.length; i++) {
            Column first = left[columns[i]];
            Column second = right[columns[i]];
            if (first.isNull(leftRow) || second.isNull(rightRow)) {
                if (first.isNull(leftRow) != second.isNull(rightRow)) {
                    return first.isNull(leftRow) == nullsFirst[i] ? -1 : 1;
                }
            } else {
                int sign = compareValues(first, leftRow, second, rightRow);
                if (sign != 0) {
                    return descending[i] ? -sign : sign;
                }
            }
        }
        return 0;
    }

    public int compare(Column[] left, int leftRow, byte[] right) {
        return compare(left, leftRow, unpack(right, 1), 1);
    }

    public int compare(byte[] left, byte[] right) {
        return compare(unpack(left, 0), 0, right);
    }

    private Column[] unpack(byte[] bytes, int row) {
        int at = 0;
        for (Column column : unpacked) {
            at = RowCodec.read(bytes, at, column, row);
        }
        return unpacked;
    }

    /** A number that never falls along the order, so that only rows with the same one need to be compared. */
    public long abbreviate(Column[] from, int row) {
        if (columns.length == 0) {
            return 0;
        }
        Column column = from[columns[0]];
        if (column.isNull(row)) {
            return nullsFirst[0] ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        long ascending = switch (leadingType) {
            case INTEGER, DATE, TIMESTAMP, INTERVAL, MONTHS -> column.getLong(row);
            case DECIMAL -> orderedBits(Decimals.toDouble(column, row));
            case DOUBLE -> orderedBits(column.getDouble(row));
            case TEXT -> firstBytes(column.array(row), column.start(row), column.end(row));
            case BOOLEAN -> column.kind(row);
            default -> 0;
        };
        return descending[0] ? ~ascending : ascending;
    }

    private static long orderedBits(double value) {
        long bits = Double.doubleToRawLongBits(value + 0.0);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private static long firstBytes(byte[] array, int start, int end) {
        long bytes = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            bytes = bytes << Byte.SIZE | (i < end - start ? array[start + i] & 0xff : 0);
        }
        return bytes ^ Long.MIN_VALUE;
    }

    /** Orders any two values that are not NULL. JSON goes by kind: booleans, numbers, text, arrays, objects. */
    public static int compareValues(Column left, int leftRow, Column right, int rightRow) {
        int sign = Order.compare(left, leftRow, right, rightRow);
        if (sign != Order.NONE) {
            return sign;
        }
        if (left.kind(leftRow) != right.kind(rightRow)) {
            return Integer.compare(placeOf(left.kind(leftRow)), placeOf(right.kind(rightRow)));
        }
        return Integer.signum(Arrays.compareUnsigned(
                left.array(leftRow),
                left.start(leftRow),
                left.end(leftRow),
                right.array(rightRow),
                right.start(rightRow),
                right.end(rightRow)));
    }

    /** Numbers past the limit of digits follow the others. */
    private static int placeOf(byte kind) {
        return kind == Kind.HUGE ? 2 * Kind.DOUBLE + 1 : 2 * kind;
    }
}
