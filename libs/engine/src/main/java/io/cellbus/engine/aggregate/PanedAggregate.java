package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate that gathers its groups in panes of time, and gives them as the watermark passes. */
abstract class PanedAggregate implements Operator {
    final Cells cells;
    final Panes panes;
    final GroupRows output;
    private final int[] keys;
    private final RowCodec codec = new RowCodec();

    PanedAggregate(PlanNode node, List<AggregateCall> calls, Wiring wiring) {
        this.cells = new Cells(calls, wiring);
        this.panes = new Panes(cells, wiring);
        this.output = new GroupRows(node, wiring);
        this.keys = Aggregates.keysOf(node);
    }

    /** Null if the row enters no group. */
    abstract @Nullable Pane paneOf(RowBatch batch, int row);

    @Override
    public final void accept(int input, RowBatch batch) {
        Column[] columns = batch.columns();
        int[] rows = new int[batch.count()];
        int[] groups = new int[batch.count()];
        int count = 0;
        for (int i = 0; i < rows.length; i++) {
            int row = batch.rows()[i];
            Pane pane = paneOf(batch, row);
            if (pane != null) {
                rows[count] = row;
                groups[count++] = panes.change(pane, codec.key(columns, keys, row));
            }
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
