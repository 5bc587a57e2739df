package io.cellbus.expr;

import io.cellbus.api.stored.Expression;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Operation;

/** A compiled condition. It is immutable and holds no buffers. */
public final class Condition {
    private final Operation test;

    private Condition(Operation test) {
        this.test = test;
    }

    /** Raises INVALID_ARGUMENT unless the expression is a valid condition. */
    public static Condition of(Expression expression) {
        return new Condition(new TreeCompiler().compileCondition(expression));
    }

    /** Keeps in the selection, in order, the rows for which the condition is TRUE, and returns how many they are. */
    public int select(Rows rows, int[] selection, int count, Faults faults) {
        try {
            Column results = test.evaluate(rows.frame, selection, count);
            int kept = 0;
            for (int i = 0; i < count; i++) {
                int row = selection[i];
                selection[kept] = row;
                kept += results.isTrue(row) ? 1 : 0;
            }
            return kept;
        } finally {
            rows.finish(faults);
        }
    }
}
