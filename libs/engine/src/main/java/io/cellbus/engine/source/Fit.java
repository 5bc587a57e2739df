package io.cellbus.engine.source;

import com.google.common.base.Ascii;
import com.google.common.math.LongMath;
import io.cellbus.api.Limits;
import io.cellbus.api.Texts;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Emitter;
import io.cellbus.expr.ColumnRows;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.Faults;
import io.cellbus.expr.Projection;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Turns what was read of messages into a column's declared type. It is a cast that refuses to lose anything but a
 * decimal's surplus places. Immutable.
 */
final class Fit {
    /** Takes the rows that do not fit. */
    interface Misfits {
        void add(int row, String reason);
    }

    private static final int SHOWN_CHARS = 40;

    private final String name;
    private final String wanted;
    private final Term.Type from;
    private final Term.Type type;
    private final int precision;
    private final int scale;

    /** The kind of a JSON column that is declared as an array or a row, or else NULL. */
    private final byte container;

    /** No stream declared it: it is a path in an expression, which has no type to fit. */
    private final boolean undeclared;

    /** Gives the value, and then perhaps one that it must equal. */
    private final Projection casts;

    Fit(SourceColumn column, Term.Type from) {
        Term.Cast cast = column.getType();
        this.name = column.getName();
        this.wanted = column.getDeclaredType().isEmpty() ? cast.getType().name() : column.getDeclaredType();
        this.from = from;
        this.type = cast.getType();
        this.precision = type == Term.Type.INTEGER && cast.getPrecision() == 0 ? Long.SIZE : cast.getPrecision();
        this.scale = cast.getScale();
        this.container = containerOf(Ascii.toUpperCase(wanted.strip()));
        this.undeclared = type == Term.Type.JSON && column.getDeclaredType().isEmpty();
        Term.Type lossless = type == Term.Type.INTEGER ? Term.Type.DECIMAL : type;
        boolean compared = type == Term.Type.INTEGER || type == Term.Type.TEXT;
        Expression uncut = castOf(Term.Cast.newBuilder().setType(lossless).build());
        this.casts = Projection.of(compared ? List.of(castOf(cast), uncut) : List.of(castOf(cast)));
    }

    private static byte containerOf(String declared) {
        if (declared.startsWith("ARRAY") || declared.endsWith("ARRAY")) {
            return Kind.ARRAY;
        }
        return declared.startsWith("ROW") ? Kind.OBJECT : Kind.NULL;
    }

    private Expression castOf(Term.Cast cast) {
        Term.Builder input = Term.newBuilder().setInput(Term.Input.newBuilder().setType(from));
        return ExpressionTrees.of(
                Term.newBuilder().setCast(cast).addArguments(input).build());
    }

    /** Converts the first rows in place. */
    void apply(Column column, int size, Misfits misfits) {
        int[] rest = null;
        int count = 0;
        for (int row = 0; row < size; row++) {
            if (!fitsQuickly(column, row) && needsCast(column, row, misfits)) {
                rest = rest == null ? new int[size - row] : rest;
                rest[count++] = row;
            }
        }
        if (rest != null) {
            cast(column, size, rest, count, misfits);
        }
    }

    /** For values as they are most often written. */
    private boolean fitsQuickly(Column column, int row) {
        byte kind = column.kind(row);
        if (kind == Kind.EXACT) {
            return numberFits(column, row);
        }
        if (kind != Kind.TEXT) {
            return kind == Kind.NULL || (type == Term.Type.BOOLEAN && Kind.isBoolean(kind));
        }
        if (type == Term.Type.TIMESTAMP) {
            return setTime(column, row, Times.parse(column.array(row), column.start(row), column.end(row)));
        }
        return type == Term.Type.TEXT && (precision == 0 || column.end(row) - column.start(row) <= precision);
    }

    private boolean numberFits(Column column, int row) {
        long value = column.getLong(row);
        if (type == Term.Type.INTEGER) {
            return column.scale(row) == 0 && (value >> (precision - 1)) == (value >> (Long.SIZE - 1));
        }
        if (type == Term.Type.DOUBLE) {
            column.setDouble(row, Decimals.toDouble(column, row));
            return true;
        }
        if (type == Term.Type.TIMESTAMP) {
            return column.scale(row) == 0 && setTime(column, row, LongMath.saturatedMultiply(value, Times.MILLISECOND));
        }
        return type == Term.Type.DECIMAL && (precision == 0 || Decimals.rescale(column, row, precision, scale));
    }

    private static boolean setTime(Column column, int row, long time) {
        if (!Times.isInRange(time)) {
            return false;
        }
        column.setLong(row, time);
        return true;
    }

    private boolean needsCast(Column column, int row, Misfits misfits) {
        byte kind = column.kind(row);
        if (kind == Kind.ESCAPED) {
            JsonValues.unescape(column, row);
        }
        if (kind == Kind.WRONG_TYPE && undeclared) {
            column.setNull(row);
            return false;
        }
        // A cast would make a number of a boolean.
        if (kind < Kind.NULL || (Kind.isBoolean(kind) && type != Term.Type.TEXT && type != Term.Type.JSON)) {
            refuse(column, row, misfits);
            return false;
        }
        if (type != Term.Type.JSON || from != Term.Type.JSON) {
            return true;
        }
        if (!isRightContainer(column, row)) {
            refuse(column, row, misfits);
        }
        return false;
    }

    private boolean isRightContainer(Column column, int row) {
        return container == Kind.NULL || column.kind(row) == container;
    }

    private void cast(Column column, int size, int[] rows, int count, Misfits misfits) {
        ColumnRows inputs = new ColumnRows(size);
        inputs.bind(0, column);
        List<Column> results = List.of(Emitter.newColumns(casts.types().size(), size));
        casts.evaluate(inputs, rows, count, results, new Faults());
        Column value = results.getFirst();
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            boolean kept = results.size() == 1
                    || (!value.isNull(row) && Order.compare(value, row, results.getLast(), row) == 0);
            if (kept && !value.isNull(row) && isRightContainer(value, row)) {
                column.copy(row, value, row);
            } else {
                refuse(column, row, misfits);
            }
        }
    }

    private void refuse(Column column, int row, Misfits misfits) {
        misfits.add(row, reasonFor(column, row));
        column.setNull(row);
    }

    private String reasonFor(Column column, int row) {
        byte kind = column.kind(row);
        if (kind == Kind.NOT_JSON) {
            return "The payload is not JSON.";
        }
        String found = switch (kind) {
            case Kind.WRONG_TYPE -> "its path leads through a value that has no such field or element";
            case Kind.TEXT -> "the message has the text \"" + shown(column, row) + "\"";
            case Kind.EXACT, Kind.BIG ->
                "the message has the number " + Texts.cut(column.getDecimal(row).toPlainString(), SHOWN_CHARS);
            case Kind.HUGE -> "the message has the number " + shown(column, row);
            case Kind.ARRAY -> "the message has an array";
            case Kind.OBJECT -> "the message has an object";
            default -> "the message has the boolean " + column.isTrue(row);
        };
        return Texts.cut(
                "Column " + name + " is " + Texts.cut(wanted, 200) + ", but " + found + ".", Limits.ERROR_CHARS);
    }

    private static String shown(Column column, int row) {
        int length = Math.min(column.end(row) - column.start(row), 4 * (SHOWN_CHARS + 1));
        return Texts.cut(new String(column.array(row), column.start(row), length, StandardCharsets.UTF_8), SHOWN_CHARS);
    }
}
