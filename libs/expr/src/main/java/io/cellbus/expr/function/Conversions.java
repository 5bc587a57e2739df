package io.cellbus.expr.function;

import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.RowFunction.Kernel;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which types convert to which, unasked or by a cast. A constant is converted at once, or refused. */
public final class Conversions {
    private static final List<Term.Type> NUMBERS = List.of(Term.Type.INTEGER, Term.Type.DECIMAL, Term.Type.DOUBLE);
    private static final List<Term.Type> TIMES = List.of(Term.Type.DATE, Term.Type.TIMESTAMP);

    private final Folder folder;

    public Conversions(Folder folder) {
        this.folder = folder;
    }

    static boolean isNumber(Term.Type type) {
        return NUMBERS.contains(type);
    }

    static boolean isTime(Term.Type type) {
        return TIMES.contains(type);
    }

    static boolean isInterval(Term.Type type) {
        return type == Term.Type.INTERVAL || type == Term.Type.MONTHS;
    }

    /** The type that both convert to unasked, or null. */
    static Term.@Nullable Type common(Term.Type left, Term.Type right) {
        if (left == right || right == Term.Type.TYPE_UNSPECIFIED) {
            return left;
        }
        if (left == Term.Type.TYPE_UNSPECIFIED) {
            return right;
        }
        if (left == Term.Type.JSON || right == Term.Type.JSON) {
            Term.Type other = left == Term.Type.JSON ? right : left;
            return switch (other) {
                case INTEGER -> Term.Type.DECIMAL;
                case DATE -> Term.Type.TIMESTAMP;
                case INTERVAL, MONTHS -> null;
                default -> other;
            };
        }
        if (isNumber(left) && isNumber(right)) {
            return left == Term.Type.DOUBLE || right == Term.Type.DOUBLE ? Term.Type.DOUBLE : Term.Type.DECIMAL;
        }
        return isTime(left) && isTime(right) ? Term.Type.TIMESTAMP : null;
    }

    /** Null if only a cast converts it, or nothing does. */
    public @Nullable Operation implicit(Operation value, Term.Type to) {
        Term.Type from = value.type();
        if (from == to) {
            return value;
        }
        if (from == Term.Type.TYPE_UNSPECIFIED
                || (from == Term.Type.INTEGER && to == Term.Type.DECIMAL)
                || (from == Term.Type.DATE && to == Term.Type.TIMESTAMP)) {
            return folded(new Narrowing(value, to), value);
        }
        if (from == Term.Type.JSON) {
            return switch (to) {
                case BOOLEAN, TEXT, DECIMAL -> folded(new Narrowing(value, to), value);
                case INTEGER, DOUBLE -> implicit(folded(new Narrowing(value, Term.Type.DECIMAL), value), to);
                case TIMESTAMP -> apply(value, to, Casts::toTimestamp);
                default -> null;
            };
        }
        if (isNumber(from) && to == Term.Type.DOUBLE) {
            return apply(value, to, Casts::toDouble);
        }
        return from == Term.Type.DECIMAL && to == Term.Type.INTEGER ? apply(value, to, Casts::toWholeNumber) : null;
    }

    public Operation cast(Operation value, Term.Cast cast) {
        Operation converted = cast(value, cast.getType());
        int precision = cast.getPrecision();
        int scale = cast.getScale();
        if (precision == 0) {
            return converted;
        }
        Term.Type to = cast.getType();
        if (to == Term.Type.TEXT && precision > 0) {
            return apply(converted, to, call -> Casts.cut(call, precision));
        }
        if (to == Term.Type.INTEGER && precision > 0 && precision <= Long.SIZE) {
            return apply(converted, to, call -> Casts.requireBits(call, precision));
        }
        if (to == Term.Type.DECIMAL && scale >= 0 && scale <= precision && scale <= ExpressionLimits.DIGITS) {
            return apply(converted, to, call -> Casts.toScale(call, precision, scale));
        }
        throw Reason.INVALID_ARGUMENT.because("There is no type " + to + "(" + precision + ", " + scale + ").");
    }

    public Operation cast(Operation value, Term.Type to) {
        Term.Type from = value.type();
        if (from == to || from == Term.Type.TYPE_UNSPECIFIED || (to == common(from, to) && from != Term.Type.JSON)) {
            return Objects.requireNonNull(implicit(value, to));
        }
        Kernel kernel = isInterval(from) ? null : castKernel(from, to);
        if (kernel == null) {
            throw Reason.INVALID_ARGUMENT.because(from + " cannot be cast to " + to + ".");
        }
        return apply(value, to, kernel);
    }

    private static @Nullable Kernel castKernel(Term.Type from, Term.Type to) {
        if (isTime(from)) {
            return switch (to) {
                case DATE -> call -> call.giveLong(Times.floor(call.getLong(0), Times.DAY));
                case TEXT ->
                    from == Term.Type.DATE
                            ? call ->
                                    call.giveString(Times.date(call.getLong(0)).toString())
                            : call -> call.giveString(Times.format(call.getLong(0)));
                default -> null;
            };
        }
        boolean spelled = from == Term.Type.TEXT || from == Term.Type.JSON;
        return switch (to) {
            case BOOLEAN -> spelled ? Casts::toBoolean : null;
            case INTEGER -> Casts::toInteger;
            case DECIMAL -> Casts::toDecimal;
            case DOUBLE -> Casts::toDouble;
            case TEXT -> Casts::toText;
            case DATE -> spelled ? Casts::toDate : null;
            case TIMESTAMP ->
                spelled || from == Term.Type.INTEGER || from == Term.Type.DECIMAL ? Casts::toTimestamp : null;
            case JSON -> spelled ? Casts::toJson : null;
            default -> null;
        };
    }

    private Operation apply(Operation value, Term.Type to, Kernel kernel) {
        return folded(RowFunction.of(to, kernel, value), value);
    }

    private Operation folded(Operation conversion, Operation value) {
        if (!(value instanceof Constant constant)) {
            return conversion;
        }
        Constant result = folder.fold(conversion);
        if (result == null) {
            String what = constant.value().kind(0) == Kind.TEXT
                    ? "'" + Texts.cut(constant.value().getString(0), 50) + "'"
                    : "The constant";
            throw Reason.INVALID_ARGUMENT.because(
                    what + " is not a valid " + conversion.type() + ", or is out of range.");
        }
        return result;
    }
}
