package io.cellbus.expr.function;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.RowFunction.Kernel;
import io.cellbus.expr.vector.Sharing;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The arguments of one call that is being compiled. Whatever does not suit the function raises INVALID_ARGUMENT. */
final class Arguments {
    private final Term.Function function;
    private final List<Operation> values;
    private final Conversions conversions;
    private final int depth;

    Arguments(Term.Function function, List<Operation> values, Conversions conversions, int depth) {
        this.function = function;
        this.values = values;
        this.conversions = conversions;
        this.depth = depth;
    }

    /** For a function that is made of another. */
    Arguments of(Term.Function other, Operation... otherValues) {
        return new Arguments(other, List.of(otherValues), conversions, depth);
    }

    Term.Function function() {
        return function;
    }

    int count() {
        return values.size();
    }

    Arguments requireCount(int least, int most) {
        if (count() < least || count() > most) {
            throw mismatch();
        }
        return this;
    }

    Arguments requireAtLeast(int least) {
        return requireCount(least, Integer.MAX_VALUE);
    }

    List<Operation> all() {
        return values;
    }

    Operation get(int index) {
        return values.get(index);
    }

    Term.Type type(int index) {
        return get(index).type();
    }

    Operation as(int index, Term.Type type) {
        return convert(get(index), type);
    }

    Operation convert(Operation value, Term.Type type) {
        Operation converted = conversions.implicit(value, type);
        if (converted == null) {
            boolean castable = value.type() == Term.Type.TEXT
                    ? Conversions.isNumber(type) || Conversions.isTime(type) || type == Term.Type.BOOLEAN
                    : type == Term.Type.TEXT && !Conversions.isInterval(value.type());
            throw Mismatches.of(function, values, castable ? type : null);
        }
        return converted;
    }

    Operation cast(Operation value, Term.Type type) {
        return conversions.cast(value, type);
    }

    Operation[] allAs(Term.Type type) {
        return values.stream().map(value -> convert(value, type)).toArray(Operation[]::new);
    }

    Term.Type commonType(List<Operation> some) {
        Term.Type common = Term.Type.TYPE_UNSPECIFIED;
        for (Operation value : some) {
            common = Conversions.common(common, value.type());
            if (common == null) {
                throw mismatch();
            }
        }
        return common;
    }

    /** A function with one signature. */
    Operation apply(Term.Type result, Kernel kernel, Term.Type... parameters) {
        requireCount(parameters.length, parameters.length);
        Operation[] converted = new Operation[parameters.length];
        Arrays.setAll(converted, i -> as(i, parameters[i]));
        return RowFunction.of(result, kernel, converted);
    }

    /** Supplies the last of so many arguments, if it was left out. */
    Arguments withDefault(int fullCount, Constant last) {
        if (count() != fullCount - 1) {
            return this;
        }
        return new Arguments(
                function, Stream.concat(values.stream(), Stream.of(last)).toList(), conversions, depth);
    }

    /** Builds on the first argument, which is evaluated once however often it is used. */
    Operation sharingFirst(UnaryOperator<Operation> body) {
        return Sharing.of(depth, get(0), body);
    }

    Column constant(int index, Term.Type type, String role) {
        if (as(index, type) instanceof Constant constant && !constant.value().isNull(0)) {
            return constant.value();
        }
        throw Reason.INVALID_ARGUMENT.because(
                "The " + role + " of " + Mismatches.spelling(function) + " must be a constant, and not NULL.");
    }

    String constantText(int index, String role) {
        return constant(index, Term.Type.TEXT, role).getString(0);
    }

    CellbusException mismatch() {
        return Mismatches.of(function, values, null);
    }
}
