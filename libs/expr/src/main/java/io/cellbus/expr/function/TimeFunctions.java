package io.cellbus.expr.function;

import com.google.common.base.Ascii;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.RowFunction.Kernel;
import java.time.temporal.IsoFields;
import java.util.function.LongUnaryOperator;

/** The fields of times, and times cut to a unit. */
final class TimeFunctions {
    private TimeFunctions() {}

    static Operation build(Arguments arguments) {
        if (arguments.function() == Term.Function.UNIX_MILLIS) {
            Kernel millis = call -> call.giveLong(Math.floorDiv(call.getLong(0), Times.MILLISECOND));
            return arguments.apply(Term.Type.INTEGER, millis, Term.Type.TIMESTAMP);
        }
        String unitName = Ascii.toUpperCase(arguments.requireAtLeast(2).constantText(0, "unit"));
        if (arguments.function() == Term.Function.EXTRACT) {
            return ofTime(arguments, Term.Type.INTEGER, field(unitName));
        }
        CalendarUnit unit = CalendarUnit.named(unitName);
        Term.Type cutType = arguments.type(1) == Term.Type.DATE ? Term.Type.DATE : Term.Type.TIMESTAMP;
        return switch (arguments.function()) {
            case FLOOR_TIME -> ofTime(arguments, cutType, unit::floor);
            case CEIL_TIME -> ofTime(arguments, cutType, time -> Times.checked(unit.ceil(time)));
            default ->
                arguments.apply(
                        Term.Type.INTEGER,
                        call -> call.giveLong(unit.between(call.getLong(1), call.getLong(2))),
                        Term.Type.TEXT,
                        Term.Type.TIMESTAMP,
                        Term.Type.TIMESTAMP);
        };
    }

    private static Operation ofTime(Arguments arguments, Term.Type result, LongUnaryOperator operator) {
        Operation time = arguments.requireCount(2, 2).as(1, Term.Type.TIMESTAMP);
        return RowFunction.of(result, call -> call.giveLong(operator.applyAsLong(call.getLong(0))), time);
    }

    private static LongUnaryOperator field(String name) {
        return switch (name) {
            case "DOW" -> time -> Times.date(time).getDayOfWeek().getValue() % 7 + 1;
            case "ISODOW" -> time -> Times.date(time).getDayOfWeek().getValue();
            case "DOY" -> time -> Times.date(time).getDayOfYear();
            case "EPOCH" -> time -> Math.floorDiv(time, Times.SECOND);
            default -> field(CalendarUnit.named(name));
        };
    }

    private static LongUnaryOperator field(CalendarUnit unit) {
        return switch (unit) {
            case YEAR -> time -> Times.date(time).getYear();
            case QUARTER -> time -> (Times.date(time).getMonthValue() + 2) / 3;
            case MONTH -> time -> Times.date(time).getMonthValue();
            case WEEK -> time -> Times.date(time).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case DAY -> time -> Times.date(time).getDayOfMonth();
            case HOUR -> time -> Math.floorMod(time, Times.DAY) / Times.HOUR;
            case MINUTE -> time -> Math.floorMod(time, Times.HOUR) / Times.MINUTE;
            case SECOND -> time -> Math.floorMod(time, Times.MINUTE) / Times.SECOND;
            case MILLISECOND -> time -> Math.floorMod(time, Times.MINUTE) / Times.MILLISECOND;
            case MICROSECOND -> time -> Math.floorMod(time, Times.MINUTE);
        };
    }
}
