package io.cellbus.expr.vector;

import io.cellbus.api.stored.Term;

/** A compiled term. Immutable: all that changes is in the frame. */
public abstract class Operation {
    private final Term.Type type;

    protected Operation(Term.Type type) {
        this.type = type;
    }

    public final Term.Type type() {
        return type;
    }

    /**
     * Computes the selected rows, and no others. The caller must not change the column, and frees whatever this leaves
     * on the frame's stack.
     */
    public abstract Column evaluate(Frame frame, int[] rows, int count);
}
