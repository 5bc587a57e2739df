package io.cellbus.engine.row;

import io.cellbus.api.stored.CalcNode;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.ColumnRows;
import io.cellbus.expr.Condition;
import io.cellbus.expr.Faults;
import io.cellbus.expr.Projection;
import io.cellbus.expr.vector.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Filters, then projects. It keeps nothing between batches, so any thread may use it. */
public final class Calc {
    private static final int COMPUTED = -1;

    private final @Nullable Condition condition;

    /** For each value, the input column that it passes on, or {@link #COMPUTED}. */
    private final int[] references;

    private final @Nullable Projection computed;

    public Calc(CalcNode node) {
        this.condition = node.hasCondition() ? Condition.of(node.getCondition()) : null;
        this.references = node.getValuesList().stream()
                .map(Expression::getRoot)
                .mapToInt(term -> term.hasInput() ? term.getInput().getIndex() : COMPUTED)
                .toArray();
        List<Expression> rest = node.getValuesList().stream()
                .filter(value -> !value.getRoot().hasInput())
                .toList();
        this.computed = rest.isEmpty() ? null : Projection.of(rest);
    }

    public static Operator of(PlanNode node, Wiring wiring) {
        Calc calc = new Calc(node.getCalc());
        return (input, batch) -> {
            // What failed in a retraction was counted when the row came.
            wiring.faults().excuse(batch.retractions());
            RowBatch result = calc.apply(batch, wiring.faults(), bytes -> {});
            wiring.faults().excuse(null);
            if (result.count() > 0) {
                wiring.output().accept(result);
            }
        };
    }

    /**
     * The result shares the batch's arrays.
     *
     * @param allocated is told about how much memory it takes besides
     */
    public RowBatch apply(RowBatch batch, Faults faults, LongConsumer allocated) {
        int[] rows = batch.rows();
        int count = batch.count();
        if (count == 0) {
            return batch;
        }
        int size = rows[count - 1] + 1;
        Column[] columns = new Column[references.length];
        List<Column> results = new ArrayList<>();
        for (int i = 0; i < columns.length; i++) {
            columns[i] = references[i] == COMPUTED ? new Column(size) : batch.columns()[references[i]];
            if (references[i] == COMPUTED) {
                results.add(columns[i]);
            }
        }
        if (condition != null || computed != null) {
            ColumnRows inputs = new ColumnRows(size);
            for (int i = 0; i < batch.columns().length; i++) {
                inputs.bind(i, batch.columns()[i]);
            }
            if (condition != null) {
                rows = Arrays.copyOf(rows, count);
                count = condition.select(inputs, rows, count, faults);
            }
            if (computed != null && count > 0) {
                computed.evaluate(inputs, rows, count, results, faults);
                allocated.accept(inputs.computedBytes() + (long) Column.BYTES_PER_ROW * size * results.size());
            }
        }
        return new RowBatch(columns, rows, count, batch.causes(), batch.retractions(), batch.arrival());
    }
}
