package io.cellbus.expr.vector;

import io.cellbus.api.stored.Term.Type;

/** A compiled term. Immutable: all that changes is in the frame. */
public abstract class Operation {
    private final Type type;

    protected Operation(Type type) {
        this.type = type;
    }

    public final Type type() {
        return type;
    }

    /**
     * Computes the selected rows, and no others. The caller must not change the column, and frees whatever this leaves
     * on the frame's stack.
     */
    public abstract Column evaluate(Frame frame, int[] rows, int count);
}
