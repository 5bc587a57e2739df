package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import org.jspecify.annotations.Nullable;

/**
 * AND or OR. Each operand sees only the rows still undecided. The one that decides a row clears the faults of those
 * before it, which were not needed.
 */
final class Junction extends Computation {
    private final Operation[] operands;
    private final byte deciding;

    private Junction(Operation[] operands, byte deciding) {
        super(Term.Type.BOOLEAN);
        this.operands = operands;
        this.deciding = deciding;
    }

    static Operation and(Operation... operands) {
        return new Junction(operands, Kind.FALSE);
    }

    static Operation or(Operation... operands) {
        return new Junction(operands, Kind.TRUE);
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        for (int i = 0; i < count; i++) {
            out.setBoolean(rows[i], deciding == Kind.FALSE);
        }
        int height = frame.height();
        int[] open = frame.borrowCopy(rows, count);
        int left = count;
        byte[] outerMarks = frame.takeMarks();
        for (int next = 0; next < operands.length && left > 0; next++) {
            byte[] earlierMarks = frame.takeMarks();
            left = decide(operands[next].evaluate(frame, open, left), open, left, out, earlierMarks);
            frame.addMarks(earlierMarks);
            releaseArguments(frame, height, out);
        }
        frame.addMarks(outerMarks);
        frame.giveBack(open);
    }

    /** Returns how many rows stay open. */
    private int decide(Column operand, int[] open, int count, Column out, byte @Nullable [] earlierMarks) {
        int left = 0;
        for (int i = 0; i < count; i++) {
            int row = open[i];
            byte kind = operand.kind(row);
            if (kind == deciding || kind == Kind.NULL) {
                out.setKind(row, kind);
            }
            if (kind != deciding) {
                open[left++] = row;
            } else if (earlierMarks != null) {
                earlierMarks[row] = 0;
            }
        }
        return left;
    }
}
