package io.cellbus.expr.function;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;

/** CASE. Each result is computed only for the rows that take it. */
final class Choice extends Computation {
    private final Operation[] conditions;

    /** One for each condition, and then the one for the other rows. */
    private final Operation[] results;

    Choice(Operation[] conditions, Operation[] results) {
        super(results[0].type());
        this.conditions = conditions;
        this.results = results;
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        for (int i = 0; i < count; i++) {
            out.setNull(rows[i]);
        }
        int height = frame.height();
        int[] open = frame.borrowCopy(rows, count);
        int[] taken = frame.borrowCopy(rows, 0);
        int left = count;
        for (int branch = 0; branch < conditions.length && left > 0; branch++) {
            Column condition = conditions[branch].evaluate(frame, open, left);
            int tried = left;
            int taking = 0;
            left = 0;
            for (int i = 0; i < tried; i++) {
                if (condition.isTrue(open[i])) {
                    taken[taking++] = open[i];
                } else {
                    open[left++] = open[i];
                }
            }
            take(results[branch], frame, taken, taking, out);
            releaseArguments(frame, height, out);
        }
        take(results[conditions.length], frame, open, left, out);
        frame.giveBack(taken);
        frame.giveBack(open);
    }

    private static void take(Operation result, Frame frame, int[] rows, int count, Column out) {
        if (count > 0) {
            out.copy(result.evaluate(frame, rows, count), rows, count);
        }
    }
}
