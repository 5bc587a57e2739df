package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate that gathers its groups in panes of time, and gives them as the watermark passes. */
abstract class PanedAggregate implements Operator {
    final Cells cells;
    final Panes panes;
    final GroupRows output;

    PanedAggregate(PlanNode node, List<AggregateCall> calls, Wiring wiring) {
        this.cells = new Cells(calls, wiring);
        this.panes = new Panes(Aggregates.keysOf(node), cells, wiring);
        this.output = new GroupRows(node, wiring);
    }

    /** Null if the row enters no group. */
    abstract @Nullable Pane paneOf(RowBatch batch, int row);

    @Override
    public final void accept(int input, RowBatch batch) {
        Column[] columns = batch.columns();
        int[] rows = new int[batch.count()];
        Pane[] targets = new Pane[batch.count()];
        int count = 0;
        for (int i = 0; i < rows.length; i++) {
            int row = batch.rows()[i];
            Pane pane = paneOf(batch, row);
            if (pane != null) {
                rows[count] = row;
                targets[count++] = pane;
            }
        }
        int[] groups = panes.keys().intern(columns, rows, count);
        for (int i = 0; i < count; i++) {
            groups[i] = panes.change(targets[i], groups[i]);
        }
        if (batch.retractions() == null) {
            cells.addAll(groups, columns, rows, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            cells.change(groups[i], columns, rows[i], batch.retracts(rows[i]));
        }
    }

    @Override
    public final void save(CodedOutputStream out, boolean whole) throws IOException {
        panes.save(out, whole);
    }

    @Override
    public final void load(CodedInputStream in) throws IOException {
        panes.load(in);
    }
}
