package io.cellbus.engine.aggregate;

import io.cellbus.api.Limits;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.expr.vector.Column;
import java.util.List;
import java.util.stream.IntStream;

/** ARRAY_AGG builds each result anew, outside the budget. This keeps a batch of output from holding many large ones. */
public final class PendingArrays {
    private final int[] columns;
    private long bytes;

    /** The calls give the node's last columns. */
    public PendingArrays(PlanNode node, List<AggregateCall> calls) {
        this.columns = IntStream.range(0, calls.size())
                .filter(call -> calls.get(call).getFunction() == AggregateCall.Function.ARRAY_AGG)
                .map(call -> node.getTypesCount() - calls.size() + call)
                .toArray();
    }

    boolean any() {
        return columns.length > 0;
    }

    /** Counts a finished row's arrays, and flushes once they are many. */
    public void note(Emitter emitter, int row) {
        for (int index : columns) {
            Column column = emitter.columns()[index];
            bytes += column.isNull(row) ? 0 : column.end(row) - column.start(row);
        }
        if (bytes > Limits.MIB) {
            emitter.flush();
            bytes = 0;
        }
    }
}
