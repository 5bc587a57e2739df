package io.cellbus.expr.json;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;

/** Follows a path from a computed JSON value. */
public final class PathOfValue extends Computation {
    private final FieldTree tree = new FieldTree();
    private final Operation value;

    /** The path has at least one step. */
    public PathOfValue(Operation value, Term.Path path) {
        super(Term.Type.JSON);
        this.value = value;
        tree.add(path);
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        Column in = value.evaluate(frame, rows, count);
        FieldScanner scanner = new FieldScanner(tree, out);
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            if (in.kind(row) == Kind.OBJECT || in.kind(row) == Kind.ARRAY) {
                scanner.scan(in.array(row), in.start(row), in.end(row), row);
            } else {
                out.setKind(row, in.isNull(row) ? Kind.NULL : Kind.WRONG_TYPE);
            }
            JsonValues.settle(frame, out, row);
        }
    }
}
