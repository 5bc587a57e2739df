package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;

/** One of the six comparisons. It goes by each row's kinds, so a JSON value needs no conversion first. */
final class Comparison extends Computation {
    private final Operation left;
    private final Operation right;

    /** The bits, from the lowest, say whether it holds for less, equal and greater. */
    private final int holds;

    Comparison(Term.Function function, Operation left, Operation right) {
        super(Term.Type.BOOLEAN);
        this.left = left;
        this.right = right;
        this.holds = switch (function) {
            case LESS -> 0b001;
            case LESS_OR_EQUAL -> 0b011;
            case EQUAL -> 0b010;
            case NOT_EQUAL -> 0b101;
            case GREATER_OR_EQUAL -> 0b110;
            default -> 0b100;
        };
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        Column first = left.evaluate(frame, rows, count);
        Column second = right.evaluate(frame, rows, count);
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            if (first.isNull(row) || second.isNull(row)) {
                out.setNull(row);
                continue;
            }
            int order = Order.compare(first, row, second, row);
            if (order == Order.NONE) {
                out.setNull(row);
                frame.mark(row, Order.faultOf(first.kind(row), second.kind(row)));
            } else {
                out.setKind(row, (byte) (Kind.FALSE + (holds >>> (order + 1) & 1)));
            }
        }
    }
}
