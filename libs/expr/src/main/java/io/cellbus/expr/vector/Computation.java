package io.cellbus.expr.vector;

import io.cellbus.api.stored.Term;

/** An operation that fills a column of its own, and then frees those of its arguments. */
public abstract class Computation extends Operation {
    protected Computation(Term.Type type) {
        super(type);
    }

    @Override
    public final Column evaluate(Frame frame, int[] rows, int count) {
        Column out = frame.push();
        int height = frame.height();
        compute(frame, rows, count, out);
        frame.release(height, out);
        return out;
    }

    protected abstract void compute(Frame frame, int[] rows, int count, Column out);

    /** Frees the arguments evaluated so far, for an operation that takes them in turn. */
    protected static void releaseArguments(Frame frame, int height, Column out) {
        frame.release(height, out);
    }
}
