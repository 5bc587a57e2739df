package io.cellbus.expr.function;

import static io.cellbus.api.stored.Term.Type.TEXT;
import static io.cellbus.api.stored.Term.Type.TIMESTAMP;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;

/** Times as a zone's clock shows them, and as a pattern spells them. */
final class ZoneFunctions {
    private static final int PATTERN_CHARS = 100;
    private static final int TEXT_BYTES = 1000;

    private ZoneFunctions() {}

    static Operation build(Arguments given) {
        if (given.function() == Term.Function.CONVERT_TZ) {
            ZoneId from = zone(given.requireCount(3, 3), 1);
            ZoneId to = zone(given, 2);
            return RowFunction.of(
                    TIMESTAMP,
                    call -> {
                        ZonedDateTime shown =
                                instant(call).atZone(ZoneOffset.UTC).withZoneSameLocal(from);
                        give(call, shown.withZoneSameInstant(to).withZoneSameLocal(ZoneOffset.UTC));
                    },
                    given.as(0, TIMESTAMP));
        }
        Arguments arguments = given.withDefault(3, Constant.of("UTC")).requireCount(3, 3);
        DateTimeFormatter format = format(arguments.constantText(1, "pattern")).withZone(zone(arguments, 2));
        return given.function() == Term.Function.DATE_FORMAT
                ? RowFunction.of(
                        TEXT, call -> call.giveString(format.format(instant(call))), arguments.as(0, TIMESTAMP))
                : RowFunction.of(TIMESTAMP, call -> parse(call, format), arguments.as(0, TEXT));
    }

    private static void parse(Call call, DateTimeFormatter format) {
        Slice text = call.text(0).stripped();
        if (text.length() > TEXT_BYTES) {
            throw Fault.WRONG_TYPE;
        }
        try {
            TemporalAccessor fields = format.parse(text.toString());
            // Half a time, such as an hour of twelve without AM or PM, must not pass for midnight.
            boolean dateAlone = Arrays.stream(ChronoField.values())
                    .noneMatch(field -> field.isTimeBased() && fields.isSupported(field));
            give(
                    call,
                    dateAlone
                            ? LocalDate.from(fields).atStartOfDay(fields.query(TemporalQueries.zone()))
                            : ZonedDateTime.from(fields));
        } catch (DateTimeException e) {
            throw Fault.WRONG_TYPE;
        }
    }

    private static Instant instant(Call call) {
        return Instant.EPOCH.plus(call.getLong(0), ChronoUnit.MICROS);
    }

    private static void give(Call call, ZonedDateTime time) {
        call.giveLong(Times.checked(Math.multiplyExact(time.toEpochSecond(), Times.SECOND) + time.getNano() / 1000));
    }

    private static ZoneId zone(Arguments arguments, int index) {
        String name = arguments.constantText(index, "zone");
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw Reason.INVALID_ARGUMENT.because(
                    "Unknown time zone '" + Texts.cut(name, 50) + "'. Write one such as 'Europe/Paris' or '+05:30'.");
        }
    }

    private static DateTimeFormatter format(String pattern) {
        if (pattern.length() > PATTERN_CHARS) {
            throw Reason.INVALID_ARGUMENT.because("A time's pattern can have " + PATTERN_CHARS + " characters.");
        }
        String letters = pattern.replaceAll("'[^']*'", "");
        if (letters.contains("%")
                || letters.contains("DD-")
                || letters.contains("DD/")
                || (letters.contains("Y") && !letters.contains("w"))) {
            throw badPattern(pattern, "Y is the year of a week, D is the day of the year, and % means nothing");
        }
        try {
            return new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(pattern)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT);
        } catch (IllegalArgumentException e) {
            throw badPattern(pattern, String.valueOf(e.getMessage()));
        }
    }

    private static CellbusException badPattern(String pattern, String cause) {
        return Reason.INVALID_ARGUMENT.because(
                "'" + pattern + "' is no pattern for a time (" + cause + "). Write one such as 'yyyy-MM-dd HH:mm:ss'.");
    }
}
