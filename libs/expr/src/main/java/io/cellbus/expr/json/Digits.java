package io.cellbus.expr.json;

import com.google.common.math.LongMath;
import io.cellbus.expr.value.Times;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;

/** Spells numbers and times in ASCII. Unless it says otherwise, a method returns where its output ends. */
final class Digits {
    static final int NUMBER_BYTES = "-0.".length() + 19;
    static final int TIME_BYTES = "+294247-01-10T04:00:54.775807Z".length();

    private static final int LAST_YEAR = 9999;

    private Digits() {}

    /** Never with an exponent. */
    static int number(long unscaled, int scale, byte[] to, int start) {
        int at = start;
        if (unscaled < 0) {
            to[at++] = '-';
        }
        // The least long has no positive twin.
        long rest = -Math.abs(unscaled);
        int digits = 1 + LongMath.log10(-Math.max(rest, -Long.MAX_VALUE) | 1, RoundingMode.FLOOR);
        int point = at + Math.max(digits - scale, 1);
        int end = point;
        if (scale > 0) {
            end += 1 + scale;
            to[point] = '.';
            rest = lastDigits(rest, to, point + 1, end);
        }
        lastDigits(rest, to, at, point);
        return end;
    }

    /** Fills a range with the last digits of a number that is not positive, and returns the rest of it. */
    private static long lastDigits(long number, byte[] to, int start, int end) {
        long rest = number;
        int at = end - 2;
        for (; at >= start; at -= 2) {
            long hundreds = rest / 100;
            pair((int) (hundreds * 100 - rest), to, at);
            rest = hundreds;
        }
        if (at + 1 == start) {
            to[start] = (byte) ('0' - rest % 10);
            rest /= 10;
        }
        return rest;
    }

    static int date(long time, byte[] to, int at) {
        LocalDate date = Times.date(time);
        if (date.getYear() < 0 || date.getYear() > LAST_YEAR) {
            byte[] text = date.toString().getBytes(StandardCharsets.US_ASCII);
            System.arraycopy(text, 0, to, at, text.length);
            return at + text.length;
        }
        pair(date.getYear() / 100, to, at);
        pair(date.getYear() % 100, to, at + 2);
        return field('-', date.getDayOfMonth(), to, field('-', date.getMonthValue(), to, at + 4));
    }

    /** As {@link Times#format} has it. */
    static int time(long time, byte[] to, int start) {
        long inDay = Math.floorMod(time, Times.DAY);
        int seconds = (int) (inDay / Times.SECOND);
        int micros = (int) (inDay % Times.SECOND);
        int at = field('T', seconds / 3600, to, date(time, to, start));
        at = field(':', seconds % 60, to, field(':', seconds / 60 % 60, to, at));
        if (micros != 0) {
            to[at] = '.';
            at = triple(micros / 1000, to, at + 1);
            at = micros % 1000 == 0 ? at : triple(micros % 1000, to, at);
        }
        to[at] = 'Z';
        return at + 1;
    }

    private static int field(char divider, int value, byte[] to, int at) {
        to[at] = (byte) divider;
        return pair(value, to, at + 1);
    }

    private static int triple(int value, byte[] to, int at) {
        to[at] = (byte) ('0' + value / 100);
        return pair(value % 100, to, at + 1);
    }

    private static int pair(int value, byte[] to, int at) {
        to[at] = (byte) ('0' + value / 10);
        to[at + 1] = (byte) ('0' + value % 10);
        return at + 2;
    }
}
