package io.cellbus.expr.vector;

import java.util.function.UnaryOperator;

/** Evaluates a value once for a body that uses it many times, as IN and BETWEEN do. */
public final class Sharing extends Operation {
    private final int depth;
    private final Operation value;
    private final Operation body;

    private Sharing(int depth, Operation value, Operation body) {
        super(body.type());
        this.depth = depth;
        this.value = value;
        this.body = body;
    }

    /** The term's depth tells its value from those of the terms around it. */
    public static Operation of(int depth, Operation value, UnaryOperator<Operation> body) {
        if (value instanceof Constant) {
            return body.apply(value);
        }
        Operation use = new Operation(value.type()) {
            @Override
            public Column evaluate(Frame frame, int[] rows, int count) {
                return frame.shared()[depth];
            }
        };
        return new Sharing(depth, value, body.apply(use));
    }

    @Override
    public Column evaluate(Frame frame, int[] rows, int count) {
        frame.shared()[depth] = value.evaluate(frame, rows, count);
        return body.evaluate(frame, rows, count);
    }
}
