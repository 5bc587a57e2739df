package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction.Kernel;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Arithmetic and mathematics. */
final class NumberFunctions {
    private NumberFunctions() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case ADD -> binary(arguments, Math::addExact, Decimals::add, Double::sum);
            case SUBTRACT -> binary(arguments, Math::subtractExact, Decimals::subtract, (a, b) -> a - b);
            case MULTIPLY -> binary(arguments, Math::multiplyExact, Decimals::multiply, (a, b) -> a * b);
            case DIVIDE -> binary(arguments, Math::divideExact, Decimals::divide, (a, b) -> a / b);
            case MOD -> binary(arguments, (a, b) -> a % b, Decimals::remainder, (a, b) -> a % b);
            case NEGATE -> unary(arguments, Decimals::negate, value -> -value);
            case ABS -> unary(arguments, NumberFunctions::absolute, Math::abs);
            case SIGN -> unary(arguments, call -> call.giveLong(Decimals.sign(call)), Math::signum);
            case FLOOR -> unary(arguments, call -> round(call, 0, RoundingMode.FLOOR), Math::floor);
            case CEIL -> unary(arguments, call -> round(call, 0, RoundingMode.CEILING), Math::ceil);
            default ->
                toPlaces(arguments
                        .withDefault(2, Constant.of(Term.Type.INTEGER, 0))
                        .requireCount(2, 2));
        };
    }

    /** StrictMath gives the same bits on every machine. */
    static Operation ofDoubles(Arguments arguments) {
        return switch (arguments.function()) {
            case POWER -> arguments.apply(Term.Type.DOUBLE, ofTwo(StrictMath::pow), Term.Type.DOUBLE, Term.Type.DOUBLE);
            case ATAN2 ->
                arguments.apply(Term.Type.DOUBLE, ofTwo(StrictMath::atan2), Term.Type.DOUBLE, Term.Type.DOUBLE);
            default -> arguments.apply(Term.Type.DOUBLE, ofOne(operator(arguments.function())), Term.Type.DOUBLE);
        };
    }

    private static DoubleUnaryOperator operator(Term.Function function) {
        return switch (function) {
            case SQRT -> StrictMath::sqrt;
            case EXP -> StrictMath::exp;
            case LN -> StrictMath::log;
            case LOG10 -> StrictMath::log10;
            case SIN -> StrictMath::sin;
            case COS -> StrictMath::cos;
            case TAN -> StrictMath::tan;
            case ASIN -> StrictMath::asin;
            case ACOS -> StrictMath::acos;
            case ATAN -> StrictMath::atan;
            case DEGREES -> StrictMath::toDegrees;
            default -> StrictMath::toRadians;
        };
    }

    private static Operation binary(
            Arguments arguments, LongBinaryOperator integers, Kernel decimals, DoubleBinaryOperator doubles) {
        Term.Type type = numberType(arguments.commonType(arguments.all()));
        Kernel kernel = switch (type) {
            case INTEGER -> call -> call.giveLong(integers.applyAsLong(call.getLong(0), call.getLong(1)));
            case DOUBLE -> ofTwo(doubles);
            default -> decimals;
        };
        return arguments.apply(type, kernel, type, type);
    }

    private static Operation unary(Arguments arguments, Kernel exact, DoubleUnaryOperator doubles) {
        Term.Type type = numberType(arguments.requireCount(1, 1).type(0));
        return arguments.apply(type, type == Term.Type.DOUBLE ? ofOne(doubles) : within(type, exact), type);
    }

    private static Operation toPlaces(Arguments arguments) {
        RoundingMode mode = arguments.function() == Term.Function.ROUND ? RoundingMode.HALF_UP : RoundingMode.DOWN;
        Term.Type type = numberType(arguments.type(0));
        Kernel kernel = type == Term.Type.DOUBLE
                ? call -> call.giveDouble(Decimals.round(BigDecimal.valueOf(call.getDouble(0)), call.getLong(1), mode)
                        .doubleValue())
                : within(type, call -> round(call, call.getLong(1), mode));
        return arguments.apply(type, kernel, type, Term.Type.INTEGER);
    }

    /** What is no number is taken for a DECIMAL, and then either converts or is refused. */
    private static Term.Type numberType(Term.Type type) {
        return Conversions.isNumber(type) ? type : Term.Type.DECIMAL;
    }

    /** Makes a kernel of decimals fail where an INTEGER overflows. */
    private static Kernel within(Term.Type type, Kernel exact) {
        if (type == Term.Type.DECIMAL) {
            return exact;
        }
        return call -> {
            exact.apply(call);
            Casts.requireLong(call);
        };
    }

    private static void absolute(Call call) {
        if (Decimals.sign(call) < 0) {
            Decimals.negate(call);
        } else {
            call.giveArgument(0);
        }
    }

    private static void round(Call call, long places, RoundingMode mode) {
        Decimals.round(call.column(0), call.row(), places, mode, call.out());
    }

    private static Kernel ofOne(DoubleUnaryOperator operator) {
        return call -> call.giveDouble(operator.applyAsDouble(call.getDouble(0)));
    }

    private static Kernel ofTwo(DoubleBinaryOperator operator) {
        return call -> call.giveDouble(operator.applyAsDouble(call.getDouble(0), call.getDouble(1)));
    }
}
