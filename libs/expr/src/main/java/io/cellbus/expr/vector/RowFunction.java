package io.cellbus.expr.vector;

import io.cellbus.api.stored.Term;
import java.time.DateTimeException;

/** Applies a kernel to each selected row. */
public final class RowFunction extends Computation {
    private final Operation[] arguments;
    private final Kernel kernel;
    private final boolean takesNulls;

    private RowFunction(Term.Type type, Kernel kernel, boolean takesNulls, Operation[] arguments) {
        super(type);
        this.arguments = arguments;
        this.kernel = kernel;
        this.takesNulls = takesNulls;
    }

    /** Is NULL where an argument is, without asking the kernel. */
    public static Operation of(Term.Type type, Kernel kernel, Operation... arguments) {
        return new RowFunction(type, kernel, false, arguments);
    }

    public static Operation takingNulls(Term.Type type, Kernel kernel, Operation... arguments) {
        return new RowFunction(type, kernel, true, arguments);
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        Column[] columns = new Column[arguments.length];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = arguments[i].evaluate(frame, rows, count);
        }
        Call call = new Call(frame, columns, out);
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            out.setNull(row);
            if (takesNulls || !anyNull(columns, row)) {
                call.moveTo(row);
                apply(call);
            }
        }
    }

    private void apply(Call call) {
        try {
            kernel.apply(call);
        } catch (Fault fault) {
            call.fail(fault);
        } catch (ArithmeticException | DateTimeException e) {
            call.fail(Fault.FAILED);
        }
    }

    private static boolean anyNull(Column[] columns, int row) {
        for (Column column : columns) {
            if (column.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    public interface Kernel {
        /** Gives a result, or leaves it NULL. May throw a {@link Fault}, or what exact arithmetic throws. */
        void apply(Call call);
    }
}
