package io.cellbus.expr.value;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import java.math.BigDecimal;
import java.util.Arrays;

/** Compares values that are not NULL, by their kinds. */
public final class Order {
    /** What {@link #compare} gives, in place of -1, 0 or 1, for values that have no order. */
    public static final int NONE = 2;

    private Order() {}

    public static int compare(Column left, int leftRow, Column right, int rightRow) {
        byte kind = left.kind(leftRow);
        byte other = right.kind(rightRow);
        if (kind == Kind.EXACT && other == Kind.EXACT) {
            int scale = Math.max(left.scale(leftRow), right.scale(rightRow));
            long first = Decimals.atScale(left, leftRow, scale);
            long second = Decimals.atScale(right, rightRow, scale);
            if (first != Decimals.OVERFLOW && second != Decimals.OVERFLOW) {
                return Long.compare(first, second);
            }
        } else if (kind == Kind.TEXT && other == Kind.TEXT) {
            return Integer.signum(Arrays.compareUnsigned(
                    left.array(leftRow),
                    left.start(leftRow),
                    left.end(leftRow),
                    right.array(rightRow),
                    right.start(rightRow),
                    right.end(rightRow)));
        }
        return compareRest(left, leftRow, right, rightRow);
    }

    private static int compareRest(Column left, int leftRow, Column right, int rightRow) {
        byte kind = left.kind(leftRow);
        byte other = right.kind(rightRow);
        if (Kind.isDecimal(kind) && Kind.isDecimal(other)) {
            return left.getDecimal(leftRow).compareTo(right.getDecimal(rightRow));
        }
        if (kind == Kind.DOUBLE && other == Kind.DOUBLE) {
            return Double.compare(left.getDouble(leftRow), right.getDouble(rightRow));
        }
        return Kind.isBoolean(kind) && Kind.isBoolean(other) ? kind - other : NONE;
    }

    /** Why values of two kinds had no order. */
    public static Fault faultOf(byte kind, byte other) {
        return isNumber(kind) && isNumber(other) ? Fault.FAILED : Fault.WRONG_TYPE;
    }

    private static boolean isNumber(byte kind) {
        return Kind.isDecimal(kind) || kind == Kind.HUGE;
    }

    /** The same for values that compare equal. */
    public static long hash(Column column, int row) {
        return switch (column.kind(row)) {
            case Kind.EXACT -> hashExact(column.getLong(row), column.scale(row));
            case Kind.BIG -> {
                BigDecimal stripped = column.getDecimal(row).stripTrailingZeros();
                yield hashStripped(stripped.unscaledValue().longValue(), stripped.scale());
            }
            case Kind.DOUBLE -> column.getLong(row);
            case Kind.TEXT -> hashText(column.array(row), column.start(row), column.end(row));
            default -> column.kind(row);
        };
    }

    private static long hashExact(long unscaled, int scale) {
        if (unscaled == 0) {
            return 0;
        }
        return unscaled % 10 == 0 ? hashExact(unscaled / 10, scale - 1) : hashStripped(unscaled, scale);
    }

    private static long hashStripped(long unscaled, int scale) {
        return unscaled + ((long) scale << 48);
    }

    private static long hashText(byte[] array, int start, int end) {
        long hash = 0;
        for (int at = start; at < end; at++) {
            hash = (hash + array[at] + 1) * 0x100000001b3L;
        }
        return hash;
    }
}
