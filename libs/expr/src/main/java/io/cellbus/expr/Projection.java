package io.cellbus.expr;

import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Operation;
import java.util.List;

/** Compiled expressions that give values. They share one pass over each payload, and one set of limits. Immutable. */
public final class Projection {
    private final List<Operation> values;

    private Projection(List<Operation> values) {
        this.values = values;
    }

    /** Raises INVALID_ARGUMENT unless every expression is valid. */
    public static Projection of(List<Expression> expressions) {
        return new Projection(
                expressions.stream().map(new TreeCompiler()::compile).toList());
    }

    public List<Term.Type> types() {
        return values.stream().map(Operation::type).toList();
    }

    /** Sets the selected rows of one column for each expression. Their text may share the messages' arrays. */
    public void evaluate(Rows rows, int[] selection, int count, List<Column> results, Faults faults) {
        try {
            for (int i = 0; i < values.size(); i++) {
                results.get(i).copy(values.get(i).evaluate(rows.frame, selection, count), selection, count);
            }
        } finally {
            rows.finish(faults);
        }
    }
}
