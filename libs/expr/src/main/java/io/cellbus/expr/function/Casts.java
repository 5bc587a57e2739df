package io.cellbus.expr.function;

import com.google.common.base.Ascii;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.value.Numerals;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Slice;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Kernels that convert their one argument. Text that does not spell the type is the wrong type. */
final class Casts {
    private static final int MILLISECOND_PLACES = 3;

    private Casts() {}

    static void toBoolean(Call call) {
        if (Kind.isBoolean(call.kind(0))) {
            call.giveArgument(0);
            return;
        }
        Slice text = call.kind(0) == Kind.TEXT ? call.text(0).stripped() : null;
        String word = text != null && text.length() <= "false".length() ? text.toString() : "";
        if (Ascii.equalsIgnoreCase(word, "true") || Ascii.equalsIgnoreCase(word, "false")) {
            call.giveBoolean(word.length() == "true".length());
        } else {
            call.fail(Fault.WRONG_TYPE);
        }
    }

    static void toDecimal(Call call) {
        switch (call.kind(0)) {
            case Kind.EXACT, Kind.BIG -> call.giveArgument(0);
            case Kind.DOUBLE -> call.giveDecimal(BigDecimal.valueOf(call.getDouble(0)));
            case Kind.FALSE, Kind.TRUE -> call.giveLong(call.kind(0) == Kind.TRUE ? 1 : 0);
            case Kind.TEXT -> parseNumber(call);
            case Kind.HUGE -> call.fail(Fault.FAILED);
            default -> call.fail(Fault.WRONG_TYPE);
        }
    }

    private static void parseNumber(Call call) {
        Slice text = call.text(0).stripped();
        if (text.length() == 0
                || Numerals.read(text.array(), text.start(), text.end(), call.out(), call.row()) != text.end()) {
            call.fail(Fault.WRONG_TYPE);
        } else if (call.out().kind(call.row()) == Kind.HUGE) {
            call.fail(Fault.FAILED);
        }
    }

    static void toInteger(Call call) {
        toDecimal(call);
        if (!call.out().isNull(call.row())) {
            Decimals.round(call.out(), call.row(), 0, RoundingMode.HALF_UP, call.out());
            requireLong(call);
        }
    }

    /** For a DECIMAL that is given where an INTEGER is wanted. */
    static void toWholeNumber(Call call) {
        Decimals.round(call.column(0), call.row(), 0, RoundingMode.DOWN, call.out());
        if (Order.compare(call.column(0), call.row(), call.out(), call.row()) != 0) {
            call.fail(Fault.WRONG_TYPE);
        } else {
            requireLong(call);
        }
    }

    /** Of a whole result. */
    static void requireLong(Call call) {
        if (call.out().kind(call.row()) == Kind.BIG) {
            call.fail(Fault.FAILED);
        }
    }

    static void toDouble(Call call) {
        toDecimal(call);
        if (!call.out().isNull(call.row())) {
            call.giveDouble(Decimals.toDouble(call.out(), call.row()));
        }
    }

    static void toText(Call call) {
        switch (call.kind(0)) {
            case Kind.FALSE, Kind.TRUE -> call.giveString(Boolean.toString(call.kind(0) == Kind.TRUE));
            case Kind.EXACT, Kind.BIG -> call.giveString(call.getDecimal(0).toPlainString());
            case Kind.DOUBLE -> call.giveString(Double.toString(call.getDouble(0)));
            default -> {
                Slice source = call.text(0);
                call.givePart(source, source.start(), source.end());
            }
        }
    }

    static void toTimestamp(Call call) {
        byte kind = call.kind(0);
        if (kind == Kind.TEXT) {
            Slice text = call.text(0).stripped();
            long time = Times.parse(text.array(), text.start(), text.end());
            if (time == Times.INVALID) {
                call.fail(Fault.WRONG_TYPE);
            } else {
                call.giveLong(Times.checked(time));
            }
        } else if (kind == Kind.EXACT && call.scale(0) == 0) {
            call.giveLong(Times.checked(Math.multiplyExact(call.getLong(0), Times.MILLISECOND)));
        } else if (Kind.isDecimal(kind)) {
            BigDecimal millis = call.getDecimal(0).setScale(MILLISECOND_PLACES, RoundingMode.FLOOR);
            call.giveLong(Times.checked(millis.unscaledValue().longValueExact()));
        } else {
            call.fail(kind == Kind.HUGE ? Fault.FAILED : Fault.WRONG_TYPE);
        }
    }

    static void toDate(Call call) {
        toTimestamp(call);
        if (!call.out().isNull(call.row())) {
            call.giveLong(Times.floor(call.out().getLong(call.row()), Times.DAY));
        }
    }

    static void toJson(Call call) {
        Slice text = call.text(0);
        int start = JsonValues.validate(text.array(), text.start(), text.end());
        if (start < 0) {
            call.fail(Fault.WRONG_TYPE);
        } else {
            JsonValues.read(text.array(), start, text.end(), call.out(), call.row());
            JsonValues.settle(call.frame(), call.out(), call.row());
        }
    }

    static void cut(Call call, int characters) {
        Slice text = call.text(0);
        call.givePart(text, text.start(), text.advance(text.start(), characters));
    }

    static void requireBits(Call call, int bits) {
        long sign = call.getLong(0) >> (bits - 1);
        if (sign == 0 || sign == -1) {
            call.giveArgument(0);
        } else {
            call.fail(Fault.FAILED);
        }
    }

    static void toScale(Call call, int precision, int scale) {
        BigDecimal value = call.getDecimal(0).setScale(scale, RoundingMode.HALF_UP);
        if (value.precision() <= precision) {
            call.giveDecimal(value);
        } else {
            call.fail(Fault.FAILED);
        }
    }
}
