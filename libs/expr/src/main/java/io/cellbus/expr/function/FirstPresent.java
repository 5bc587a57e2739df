package io.cellbus.expr.function;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;

/** COALESCE. Each argument is computed only for the rows that are still NULL. */
final class FirstPresent extends Computation {
    private final Operation[] candidates;

    FirstPresent(Operation[] candidates) {
        super(candidates[0].type());
        this.candidates = candidates;
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        int height = frame.height();
        int[] open = frame.borrowCopy(rows, count);
        int left = count;
        for (int next = 0; next < candidates.length && left > 0; next++) {
            out.copy(candidates[next].evaluate(frame, open, left), open, left);
            int tried = left;
            left = 0;
            for (int i = 0; i < tried; i++) {
                if (out.isNull(open[i])) {
                    open[left++] = open[i];
                }
            }
            releaseArguments(frame, height, out);
        }
        frame.giveBack(open);
    }
}
