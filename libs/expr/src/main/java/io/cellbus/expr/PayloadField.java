package io.cellbus.expr;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.json.FieldTree;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;

/** A field of the payload. Its faults count only for the rows that it is asked for. */
final class PayloadField extends Operation {
    private final FieldTree tree;
    private final int field;

    PayloadField(FieldTree tree, Term.Path path) {
        super(Term.Type.JSON);
        this.tree = tree;
        this.field = tree.add(path);
    }

    @Override
    public Column evaluate(Frame frame, int[] rows, int count) {
        Column read = ((MessageRows) frame.source()).fields().read(tree, field, rows, count);
        for (int i = 0; i < count; i++) {
            if (JsonValues.isUnsettled(read.kind(rows[i]))) {
                return settled(frame, read, rows, count);
            }
        }
        return read;
    }

    private static Column settled(Frame frame, Column read, int[] rows, int count) {
        Column out = frame.push();
        out.copy(read, rows, count);
        for (int i = 0; i < count; i++) {
            JsonValues.settle(frame, out, rows[i]);
        }
        return out;
    }
}
