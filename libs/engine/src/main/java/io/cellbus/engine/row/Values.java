package io.cellbus.engine.row;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.ValuesNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.ColumnRows;
import io.cellbus.expr.Projection;
import io.cellbus.expr.vector.Column;
import java.util.List;

/** Gives constant rows when the query starts. */
public final class Values implements Operator {
    private final PlanNode node;
    private final Wiring wiring;

    public Values(PlanNode node, Wiring wiring) {
        this.node = node;
        this.wiring = wiring;
    }

    @Override
    public void start() {
        Emitter out = new Emitter(node.getTypesCount(), wiring);
        Column[] values = Emitter.newColumns(node.getTypesCount(), 1);
        ColumnRows one = new ColumnRows(1);
        for (ValuesNode.Row row : node.getValues().getRowsList()) {
            Projection.of(row.getValuesList()).evaluate(one, RowBatch.allRows(), 1, List.of(values), wiring.faults());
            out.add(RowBatch.causeAt(NO_TIME), false, values, 0);
        }
        out.flush();
    }

    @Override
    public void accept(int input, RowBatch batch) {
        throw new IllegalStateException("VALUES has no input.");
    }
}
