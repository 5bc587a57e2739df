package io.cellbus.expr.value;

import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/** Kernels of exact arithmetic. Each works on unscaled longs while they suffice, and then on BigDecimal. */
public final class Decimals {
    /** Stands for a result that a long cannot hold. The real value only takes the slower way. */
    public static final long OVERFLOW = Long.MIN_VALUE;

    private static final long[] POWERS_OF_TEN = LongStream.iterate(1, power -> power * 10)
            .limit(Column.MAX_SCALE + 1)
            .toArray();

    /** The places that a quotient may gain before it is left to BigDecimal. */
    private static final int QUICK_PLACES = 4;

    private static final long EXACT_AS_DOUBLE = 1L << 53;

    private Decimals() {}

    public static void add(Call call) {
        if (!sumQuickly(call, 1)) {
            call.giveDecimal(call.getDecimal(0).add(call.getDecimal(1)));
        }
    }

    public static void subtract(Call call) {
        if (!sumQuickly(call, -1)) {
            call.giveDecimal(call.getDecimal(0).subtract(call.getDecimal(1)));
        }
    }

    private static boolean sumQuickly(Call call, int sign) {
        if (!bothExact(call)) {
            return false;
        }
        int scale = Math.max(call.scale(0), call.scale(1));
        long left = atScale(call.column(0), call.row(), scale);
        long right = sign * atScale(call.column(1), call.row(), scale);
        long sum = left + right;
        if (left == OVERFLOW || right == OVERFLOW || ((left ^ sum) & (right ^ sum)) < 0) {
            return false;
        }
        call.giveExact(sum, scale);
        return true;
    }

    public static void multiply(Call call) {
        long product = bothExact(call) ? times(call.getLong(0), call.getLong(1)) : OVERFLOW;
        int scale = call.scale(0) + call.scale(1);
        if (product != OVERFLOW && scale <= Column.MAX_SCALE) {
            call.giveExact(product, scale);
        } else {
            call.giveDecimal(call.getDecimal(0).multiply(call.getDecimal(1)));
        }
    }

    public static void divide(Call call) {
        if (bothExact(call)) {
            long dividend = call.getLong(0);
            long divisor = call.getLong(1);
            if (divisor == 0) {
                call.fail(Fault.FAILED);
                return;
            }
            int scale = call.scale(0) - call.scale(1);
            int lastScale = Math.min(scale + QUICK_PLACES, Column.MAX_SCALE);
            for (; scale <= lastScale && dividend != OVERFLOW; scale++, dividend = times(dividend, 10)) {
                if (scale >= 0 && dividend % divisor == 0) {
                    call.giveExact(dividend / divisor, scale);
                    return;
                }
            }
        }
        call.giveDecimal(call.getDecimal(0).divide(call.getDecimal(1), MathContext.DECIMAL128));
    }

    public static void remainder(Call call) {
        if (bothExact(call)) {
            int scale = Math.max(call.scale(0), call.scale(1));
            long dividend = atScale(call.column(0), call.row(), scale);
            long divisor = atScale(call.column(1), call.row(), scale);
            if (dividend != OVERFLOW && divisor != OVERFLOW && divisor != 0) {
                call.giveExact(dividend % divisor, scale);
                return;
            }
        }
        BigDecimal dividend = call.getDecimal(0);
        BigDecimal divisor = call.getDecimal(1);
        int scale = Math.max(dividend.scale(), divisor.scale());
        BigInteger whole = dividend.setScale(scale).unscaledValue();
        call.giveDecimal(new BigDecimal(whole.remainder(divisor.setScale(scale).unscaledValue()), scale));
    }

    public static void negate(Call call) {
        if (call.kind(0) == Kind.EXACT && call.getLong(0) != OVERFLOW) {
            call.giveExact(-call.getLong(0), call.scale(0));
        } else {
            call.giveDecimal(call.getDecimal(0).negate());
        }
    }

    public static int sign(Call call) {
        return call.kind(0) == Kind.EXACT
                ? Long.signum(call.getLong(0))
                : call.getDecimal(0).signum();
    }

    /** Rounds a row to at most so many places. The two columns may be one. */
    public static void round(Column in, int row, long places, RoundingMode mode, Column out) {
        if (in.kind(row) != Kind.EXACT || places < 0) {
            out.setDecimal(row, round(in.getDecimal(row), places, mode));
        } else if (places >= in.scale(row)) {
            out.copy(row, in, row);
        } else {
            long unit = POWERS_OF_TEN[in.scale(row) - (int) places];
            long rest = in.getLong(row) % unit;
            boolean away = switch (mode) {
                case FLOOR -> rest < 0;
                case CEILING -> rest > 0;
                case HALF_UP -> Math.abs(rest) * 2 >= unit;
                default -> false;
            };
            out.setExact(row, in.getLong(row) / unit + (away ? Long.signum(rest) : 0), (int) places);
        }
    }

    public static BigDecimal round(BigDecimal value, long places, RoundingMode mode) {
        if (places >= value.scale()) {
            return value;
        }
        BigDecimal rounded = value.setScale((int) Math.max(places, -ExpressionLimits.DIGITS - 1), mode);
        return rounded.signum() == 0 && places < 0 ? BigDecimal.ZERO : rounded;
    }

    /** Gives an EXACT value so many places, if that needs no rounding, and then it has at most so many digits. */
    public static boolean rescale(Column column, int row, int precision, int scale) {
        if (scale < column.scale(row) || scale > Column.MAX_SCALE) {
            return false;
        }
        long unscaled = atScale(column, row, scale);
        if (unscaled == OVERFLOW
                || (precision < POWERS_OF_TEN.length && Math.abs(unscaled) >= POWERS_OF_TEN[precision])) {
            return false;
        }
        column.setExact(row, unscaled, scale);
        return true;
    }

    public static double toDouble(Column in, int row) {
        long unscaled = in.getLong(row);
        if (in.kind(row) == Kind.EXACT && unscaled > -EXACT_AS_DOUBLE && unscaled < EXACT_AS_DOUBLE) {
            return unscaled / (double) POWERS_OF_TEN[in.scale(row)];
        }
        return in.getDecimal(row).doubleValue();
    }

    /** An EXACT value, unscaled at a scale no less than its own, or {@link #OVERFLOW}. */
    static long atScale(Column column, int row, int scale) {
        return withMorePlaces(column.getLong(row), scale - column.scale(row));
    }

    /** An unscaled value at a scale that is greater by up to {@link Column#MAX_SCALE}, or {@link #OVERFLOW}. */
    public static long withMorePlaces(long unscaled, int places) {
        return times(unscaled, POWERS_OF_TEN[places]);
    }

    private static long times(long left, long right) {
        long low = left * right;
        return Math.multiplyHigh(left, right) == low >> 63 ? low : OVERFLOW;
    }

    private static boolean bothExact(Call call) {
        return call.kind(0) == Kind.EXACT && call.kind(1) == Kind.EXACT;
    }
}
