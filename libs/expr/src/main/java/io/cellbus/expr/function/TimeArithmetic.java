package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction.Kernel;

/** The arithmetic of times and intervals. */
final class TimeArithmetic {
    private TimeArithmetic() {}

    static boolean applies(Arguments arguments) {
        return arguments.all().stream()
                .anyMatch(value -> Conversions.isTime(value.type()) || Conversions.isInterval(value.type()));
    }

    static Operation build(Arguments arguments) {
        Term.Type first = arguments.type(0);
        if (arguments.function() == Term.Function.NEGATE && Conversions.isInterval(first)) {
            return arguments.apply(first, call -> call.giveLong(Math.negateExact(call.getLong(0))), first);
        }
        Term.Type second = arguments.requireCount(2, 2).type(1);
        boolean subtracts = arguments.function() == Term.Function.SUBTRACT;
        if (!subtracts && Conversions.isInterval(first) && !Conversions.isInterval(second)) {
            return build(arguments.of(arguments.function(), arguments.get(1), arguments.get(0)));
        }
        if (arguments.function() == Term.Function.NEGATE || (!subtracts && !Conversions.isInterval(second))) {
            throw arguments.mismatch();
        }
        if (arguments.function() == Term.Function.MULTIPLY) {
            Kernel times = call -> call.giveLong(Math.multiplyExact(call.getLong(0), call.getLong(1)));
            return arguments.apply(second, times, Term.Type.INTEGER, second);
        }
        int sign = subtracts ? -1 : 1;
        Kernel sum = call -> call.giveLong(Math.addExact(call.getLong(0), Math.multiplyExact(call.getLong(1), sign)));
        if (Conversions.isInterval(first)) {
            return arguments.apply(first, sum, first, first);
        }
        return Conversions.isInterval(second)
                ? shift(arguments, sign)
                : arguments.apply(Term.Type.INTERVAL, sum, Term.Type.TIMESTAMP, Term.Type.TIMESTAMP);
    }

    private static Operation shift(Arguments arguments, int sign) {
        boolean months = arguments.type(1) == Term.Type.MONTHS;
        boolean wholeDays =
                months || (arguments.get(1) instanceof Constant by && by.value().getLong(0) % Times.DAY == 0);
        Kernel kernel = call -> {
            long by = Math.multiplyExact(call.getLong(1), sign);
            call.giveLong(
                    Times.checked(months ? Times.plusMonths(call.getLong(0), by) : Math.addExact(call.getLong(0), by)));
        };
        Term.Type type = arguments.type(0) == Term.Type.DATE && wholeDays ? Term.Type.DATE : Term.Type.TIMESTAMP;
        return arguments.apply(type, kernel, Term.Type.TIMESTAMP, arguments.type(1));
    }
}
