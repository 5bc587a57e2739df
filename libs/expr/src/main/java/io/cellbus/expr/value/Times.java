package io.cellbus.expr.value;

import io.cellbus.expr.vector.Fault;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Times as microseconds since 1970 in UTC. A date is its first instant. */
public final class Times {
    public static final long MILLISECOND = 1000;
    public static final long SECOND = 1000 * MILLISECOND;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;

    /** What {@link #parse} gives for text that is no time. */
    public static final long INVALID = Long.MIN_VALUE;

    private static final long FIRST = of(LocalDate.of(1, 1, 1));
    private static final long AFTER_LAST = of(LocalDate.of(10_000, 1, 1));
    private static final int DATE_BYTES = "2000-01-01".length();
    private static final int MINUTE_BYTES = "2000-01-01T00:00".length();

    private Times() {}

    public static long of(LocalDate date) {
        return Math.multiplyExact(date.toEpochDay(), DAY);
    }

    public static LocalDate date(long time) {
        return LocalDate.ofEpochDay(Math.floorDiv(time, DAY));
    }

    public static long floor(long time, long unit) {
        return time - Math.floorMod(time, unit);
    }

    /** Keeps the day of the month, or takes the month's last. */
    public static long plusMonths(long time, long months) {
        return Math.addExact(of(date(time).plusMonths(months)), Math.floorMod(time, DAY));
    }

    /** Throws {@link Fault#FAILED} outside the years 1 to 9999. */
    public static long checked(long time) {
        if (!isInRange(time)) {
            throw Fault.FAILED;
        }
        return time;
    }

    public static boolean isInRange(long time) {
        return time >= FIRST && time < AFTER_LAST;
    }

    public static String format(long time) {
        return Instant.ofEpochSecond(Math.floorDiv(time, SECOND), Math.floorMod(time, SECOND) * 1000)
                .toString();
    }

    /**
     * Reads an ISO 8601 date, and then perhaps a time after a T or a space, and an offset. Drops what is finer than a
     * microsecond. It also reads epoch milliseconds, which many producers quote.
     */
    public static long parse(byte[] array, int start, int end) {
        if (end - start < DATE_BYTES || array[start + 4] != '-' || array[start + 7] != '-') {
            return parseMillis(array, start, end);
        }
        int century = twoDigits(array, start, end, 99);
        int years = twoDigits(array, start + 2, end, 99);
        int month = twoDigits(array, start + 5, end, 12);
        int day = twoDigits(array, start + 8, end, 31);
        int year = century * 100 + years;
        if ((century | years) < 0
                || month < 1
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return INVALID;
        }
        long midnight = of(LocalDate.of(year, month, day));
        return end - start == DATE_BYTES ? midnight : parseTime(array, start, end, midnight);
    }

    /** With 12 or 13 digits, from 1973 to 2286, they cannot be seconds, a year or a date without hyphens. */
    private static long parseMillis(byte[] array, int start, int end) {
        if (end - start != 12 && end - start != 13) {
            return INVALID;
        }
        long millis = 0;
        for (int at = start; at < end; at++) {
            if (!Numerals.isDigit(array[at])) {
                return INVALID;
            }
            millis = 10 * millis + array[at] - '0';
        }
        return millis * MILLISECOND;
    }

    private static long parseTime(byte[] array, int start, int end, long midnight) {
        int hour = twoDigits(array, start + 11, end, 23);
        int minute = twoDigits(array, start + 14, end, 59);
        byte divider = array[start + DATE_BYTES];
        if ((hour | minute) < 0 || array[start + 13] != ':' || ((divider | 0x20) != 't' && divider != ' ')) {
            return INVALID;
        }
        long time = midnight + hour * HOUR + minute * MINUTE;
        int at = start + MINUTE_BYTES;
        if (at < end && array[at] == ':') {
            int second = twoDigits(array, at + 1, end, 60);
            if (second < 0) {
                return INVALID;
            }
            time += second * SECOND;
            at += 3;
            if (at + 1 < end && (array[at] == '.' || array[at] == ',') && Numerals.isDigit(array[at + 1])) {
                for (long unit = SECOND / 10; ++at < end && Numerals.isDigit(array[at]); unit /= 10) {
                    time += (array[at] - '0') * unit;
                }
            }
        }
        return at == end || (at + 1 == end && (array[at] | 0x20) == 'z') ? time : lessOffset(array, at, end, time);
    }

    /** Takes +01, +0100 and +01:00. */
    private static long lessOffset(byte[] array, int at, int end, long time) {
        int length = end - at;
        int hours = twoDigits(array, at + 1, end, 18);
        boolean hasMinutes = length == 5 || (length == 6 && array[at + 3] == ':');
        int minutes = hasMinutes ? twoDigits(array, end - 2, end, 59) : 0;
        if ((hours | minutes) < 0 || (!hasMinutes && length != 3) || (array[at] != '+' && array[at] != '-')) {
            return INVALID;
        }
        long offset = hours * HOUR + minutes * MINUTE;
        return array[at] == '+' ? time - offset : time + offset;
    }

    /** -1 if they are missing or too large. */
    private static int twoDigits(byte[] array, int at, int end, int most) {
        if (at + 2 > end || !Numerals.isDigit(array[at]) || !Numerals.isDigit(array[at + 1])) {
            return -1;
        }
        int value = (array[at] - '0') * 10 + array[at + 1] - '0';
        return value <= most ? value : -1;
    }
}
