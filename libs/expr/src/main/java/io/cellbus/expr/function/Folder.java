package io.cellbus.expr.function;

import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.Source;
import org.jspecify.annotations.Nullable;

/** Evaluates operations on constants while an expression is compiled. All share the allowance of one empty row. */
public final class Folder implements Source {
    private final Frame frame = new Frame(this, 1);

    @Override
    public int size() {
        return 1;
    }

    @Override
    public int bytesOf(int row) {
        return 0;
    }

    /** Null if the operation has a fault. */
    public @Nullable Constant fold(Operation operation) {
        Constant value = new Constant(operation.type(), operation.evaluate(frame, new int[] {0}, 1));
        frame.releaseAll();
        return frame.takeMarks() == null ? value : null;
    }
}
