package io.cellbus.expr.function;

import com.google.common.base.Enums;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.expr.value.Times;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;

/** The units that times are cut to and counted in. Each is so many months or so many microseconds. */
enum CalendarUnit {
    YEAR(12, 0),
    QUARTER(3, 0),
    MONTH(1, 0),
    WEEK(0, 7 * Times.DAY),
    DAY(0, Times.DAY),
    HOUR(0, Times.HOUR),
    MINUTE(0, Times.MINUTE),
    SECOND(0, Times.SECOND),
    MILLISECOND(0, Times.MILLISECOND),
    MICROSECOND(0, 1);

    private static final long A_MONDAY = 4 * Times.DAY;

    private final int months;
    private final long micros;

    CalendarUnit(int months, long micros) {
        this.months = months;
        this.micros = micros;
    }

    static CalendarUnit named(String name) {
        CalendarUnit unit = Enums.getIfPresent(CalendarUnit.class, name).orNull();
        if (unit == null) {
            throw Reason.INVALID_ARGUMENT.because("The unit " + Texts.cut(name, 50) + " is not supported here.");
        }
        return unit;
    }

    long floor(long time) {
        if (months == 0) {
            return Times.floor(time - A_MONDAY, micros) + A_MONDAY;
        }
        LocalDate date = Times.date(time);
        return Times.of(LocalDate.of(date.getYear(), (date.getMonthValue() - 1) / months * months + 1, 1));
    }

    long ceil(long time) {
        long floor = floor(time);
        if (floor == time) {
            return time;
        }
        return months == 0 ? floor + micros : Times.plusMonths(floor, months);
    }

    long between(long from, long to) {
        return months == 0 ? (to - from) / micros : ChronoUnit.MONTHS.between(dateTime(from), dateTime(to)) / months;
    }

    private static LocalDateTime dateTime(long time) {
        return Times.date(time).atStartOfDay().plus(Math.floorMod(time, Times.DAY), ChronoUnit.MICROS);
    }
}
