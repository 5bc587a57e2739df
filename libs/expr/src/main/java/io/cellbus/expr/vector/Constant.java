package io.cellbus.expr.vector;

import io.cellbus.api.stored.Term;
import java.nio.charset.StandardCharsets;

/** The same value in every row. */
public final class Constant extends Operation {
    private final Column value = Column.constant();

    /** Takes the column's first row. */
    public Constant(Term.Type type, Column from) {
        super(type);
        value.copy(0, from, 0);
    }

    public static Constant nullOf(Term.Type type) {
        return new Constant(type, Column.constant());
    }

    public static Constant of(Term.Type type, long value) {
        Constant constant = nullOf(type);
        constant.value.setLong(0, value);
        return constant;
    }

    public static Constant of(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Constant constant = nullOf(Term.Type.TEXT);
        constant.value.setText(0, bytes, 0, bytes.length);
        return constant;
    }

    public Column value() {
        return value;
    }

    @Override
    public Column evaluate(Frame frame, int[] rows, int count) {
        return value;
    }
}
