package io.cellbus.expr.value;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;

/** Reads decimal numbers: JSON's, and also the likes of +1, 007, .5 and 5. */
public final class Numerals {
    /** So many digits always fit in a long. */
    private static final int LONG_DIGITS = 18;

    /** An exponent stops growing here, far past any limit. */
    private static final long EXPONENT_CAP = 1L << 40;

    private Numerals() {}

    /** Sets an EXACT, BIG or HUGE value. Returns where the number ends, or -1 if none starts here. */
    public static int read(byte[] array, int start, int end, Column out, int row) {
        boolean negative = array[start] == '-';
        int first = negative || array[start] == '+' ? start + 1 : start;
        long unscaled = 0;
        int point = -1;
        int at = first;
        for (; at < end; at++) {
            int digit = array[at] - '0';
            if (digit >= 0 && digit <= 9) {
                unscaled = unscaled * 10 + digit;
            } else if (array[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
        }
        int digits = at - first - (point < 0 ? 0 : 1);
        int scale = point < 0 ? 0 : at - point - 1;
        if (digits == 0) {
            return -1;
        }
        if (digits > LONG_DIGITS || (at < end && (array[at] | 0x20) == 'e')) {
            return readRest(array, start, at, end, scale, out, row);
        }
        out.setExact(row, negative ? -unscaled : unscaled, scale);
        return at;
    }

    private static int readRest(byte[] array, int start, int digitsEnd, int end, int places, Column out, int row) {
        int at = digitsEnd;
        long scale = places;
        if (at < end && (array[at] | 0x20) == 'e') {
            boolean negative = ++at < end && array[at] == '-';
            if (negative || (at < end && array[at] == '+')) {
                at++;
            }
            int first = at;
            long exponent = 0;
            for (; at < end && isDigit(array[at]); at++) {
                exponent = Math.min(exponent * 10 + array[at] - '0', EXPONENT_CAP);
            }
            if (at == first) {
                return -1;
            }
            scale += negative ? exponent : -exponent;
        }
        if (!setWithinLimit(array, start, digitsEnd, scale, out, row)) {
            out.setSlice(row, Kind.HUGE, array, start, at);
        }
        return at;
    }

    /** Counts the digits first, as converting them takes quadratic time. */
    private static boolean setWithinLimit(byte[] array, int start, int end, long scale, Column out, int row) {
        int significant = 0;
        long unscaled = 0;
        int first = end;
        for (int at = start; at < end; at++) {
            if (isDigit(array[at]) && (significant > 0 || array[at] != '0')) {
                first = Math.min(first, at);
                significant++;
                unscaled = unscaled * 10 + array[at] - '0';
            }
        }
        if (scale > ExpressionLimits.DIGITS || Math.max(significant, 1) - scale > ExpressionLimits.DIGITS) {
            return false;
        }
        boolean negative = array[start] == '-';
        if (significant > LONG_DIGITS) {
            String digits = new String(array, first, end - first, StandardCharsets.US_ASCII).replace(".", "");
            BigDecimal value = new BigDecimal(new BigInteger(digits), (int) scale);
            out.setDecimal(row, negative ? value.negate() : value);
        } else if (scale >= 0 && scale <= Column.MAX_SCALE) {
            out.setExact(row, negative ? -unscaled : unscaled, (int) scale);
        } else {
            out.setDecimal(row, BigDecimal.valueOf(negative ? -unscaled : unscaled, (int) scale));
        }
        return true;
    }

    static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
