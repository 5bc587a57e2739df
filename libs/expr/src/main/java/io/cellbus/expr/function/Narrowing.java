package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;

/** Gives values another type without changing them. JSON values of another kind become NULL. */
final class Narrowing extends Operation {
    private final Operation value;

    /** The bit of each kind that passes. */
    private final int passing;

    Narrowing(Operation value, Term.Type to) {
        super(to);
        this.value = value;
        this.passing = 1 << Kind.NULL
                | switch (to) {
                    case BOOLEAN -> 1 << Kind.FALSE | 1 << Kind.TRUE;
                    case TEXT -> 1 << Kind.TEXT;
                    default -> 1 << Kind.EXACT | 1 << Kind.BIG;
                };
    }

    @Override
    public Column evaluate(Frame frame, int[] rows, int count) {
        Column in = value.evaluate(frame, rows, count);
        int present = 0;
        for (int i = 0; i < count; i++) {
            present |= 1 << in.kind(rows[i]);
        }
        if ((present & ~passing) == 0) {
            return in;
        }
        Column out = frame.push();
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            if ((passing >>> in.kind(row) & 1) != 0) {
                out.copy(row, in, row);
            } else {
                out.setNull(row);
                frame.mark(
                        row,
                        in.kind(row) == Kind.HUGE && type() == Term.Type.DECIMAL ? Fault.FAILED : Fault.WRONG_TYPE);
            }
        }
        return out;
    }
}
