package io.cellbus.expr.function;

import com.google.common.collect.Sets;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.expr.vector.Operation;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words the refusal of a call's types as its writer would, with the way out where there is one. */
final class Mismatches {
    private static final int TYPES_CHARS = 100;
    private static final Set<Function> TAKE_A_UNIT = EnumSet.range(Function.EXTRACT, Function.TIMESTAMP_DIFF);
    private static final Set<Function> COMPARE_OR_COMPUTE =
            Sets.union(EnumSet.range(Function.CASE, Function.LEAST), EnumSet.range(Function.ADD, Function.RADIANS));

    private Mismatches() {}

    /** Takes the type that an argument failed to convert to, where a cast would have done it. */
    static CellbusException of(Function function, List<Operation> values, Term.@Nullable Type castTo) {
        List<Term.Type> types = values.stream()
                .skip(TAKE_A_UNIT.contains(function) ? 1 : 0)
                .map(Operation::type)
                .toList();
        String listed = types.stream().map(Mismatches::spelling).collect(Collectors.joining(", "));
        return Reason.INVALID_ARGUMENT.because(spelling(function) + " cannot take (" + Texts.cut(listed, TYPES_CHARS)
                + ")." + (castTo == null ? hint(function, types) : castHint(castTo)));
    }

    private static String hint(Function function, List<Term.Type> types) {
        if (function == Function.EXTRACT && types.contains(Term.Type.INTERVAL)) {
            return " For the time between two times, write TIMESTAMPDIFF(unit, from, to).";
        }
        if (function == Function.TO_TIMESTAMP && types.size() == 1 && Conversions.isNumber(types.getFirst())) {
            return " For an epoch time, write TIMESTAMP_SECONDS(n) or TIMESTAMP_MILLIS(n).";
        }
        if (!COMPARE_OR_COMPUTE.contains(function)) {
            return "";
        }
        boolean hasInterval = types.stream().anyMatch(Conversions::isInterval);
        boolean hasNumber = types.stream().anyMatch(Conversions::isNumber);
        if (hasInterval && types.contains(Term.Type.DECIMAL)) {
            return " Two fields subtract as numbers. For times, write TIMESTAMPDIFF(unit, from, to), or"
                    + " CAST(x AS TIMESTAMP).";
        }
        boolean hasTime = types.stream().anyMatch(Conversions::isTime);
        boolean computes = function.compareTo(Function.ADD) >= 0;
        if (types.contains(Term.Type.TEXT) && (hasTime || hasNumber || computes)) {
            return castHint(hasTime || hasInterval ? Term.Type.TIMESTAMP : Term.Type.DECIMAL);
        }
        return hasTime && hasNumber && computes ? " A length of time is written INTERVAL '1' DAY." : "";
    }

    private static String castHint(Term.Type type) {
        String name = switch (type) {
            case TEXT -> "VARCHAR";
            case INTEGER -> "BIGINT";
            default -> type.name();
        };
        return " Convert with CAST(x AS " + name + ").";
    }

    private static String spelling(Term.Type type) {
        return switch (type) {
            case TYPE_UNSPECIFIED -> "NULL";
            case MONTHS -> "INTERVAL YEAR TO MONTH";
            default -> type.name();
        };
    }

    static String spelling(Function function) {
        return switch (function) {
            case EQUAL -> "The operator =";
            case NOT_EQUAL -> "The operator <>";
            case LESS -> "The operator <";
            case LESS_OR_EQUAL -> "The operator <=";
            case GREATER -> "The operator >";
            case GREATER_OR_EQUAL -> "The operator >=";
            case ADD -> "The operator +";
            case SUBTRACT, NEGATE -> "The operator -";
            case MULTIPLY -> "The operator *";
            case DIVIDE -> "The operator /";
            case ELEMENT -> "The operator []";
            case IS_NULL, IS_TRUE, IS_FALSE -> function.name().replace('_', ' ');
            case IS_DISTINCT -> "IS DISTINCT FROM";
            case SIMILAR -> "SIMILAR TO";
            case FLOOR_TIME -> "FLOOR";
            case CEIL_TIME -> "CEIL";
            case TIMESTAMP_DIFF -> "TIMESTAMPDIFF";
            default -> function.name();
        };
    }
}
