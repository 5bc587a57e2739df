package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.vector.Column;
import java.util.List;

/** Gives each group once: when the watermark reaches the window's end among its keys, or when the input ends. */
final class ClosingAggregate extends PanedAggregate {
    private static final int NONE = -1;

    /** The pane of what waits for the end of the input. Only that brings so great a watermark. */
    private static final long LAST = END_OF_TIME - 1;

    private static final AggregateCall COUNT_ROWS =
            AggregateCall.newBuilder().setFunction(AggregateCall.Function.COUNT).build();

    private final int windowEnd;
    private final boolean global;

    /** The call that tells whether all of a group's rows were retracted. */
    private final int rowCount;

    ClosingAggregate(PlanNode node, Wiring wiring) {
        super(node, callsOf(node.getAggregate(), wiring), wiring);
        AggregateNode aggregate = node.getAggregate();
        this.windowEnd =
                aggregate.getClosing().hasWindowEnd() ? aggregate.getClosing().getWindowEnd() : NONE;
        this.global = aggregate.getKeysCount() == 0;
        this.rowCount = wiring.inputs().getFirst().getUpdating() && !global ? aggregate.getCallsCount() : NONE;
    }

    private static List<AggregateCall> callsOf(AggregateNode aggregate, Wiring wiring) {
        boolean updating = wiring.inputs().getFirst().getUpdating();
        return (updating ? aggregate.toBuilder().addCalls(COUNT_ROWS).build() : aggregate).getCallsList();
    }

    @Override
    public void start() {
        if (global) {
            panes.change(panes.at(LAST), panes.keys().intern(new byte[0]));
        }
    }

    @Override
    Pane paneOf(RowBatch batch, int row) {
        boolean waitsForEnd = windowEnd == NONE || batch.columns()[windowEnd].isNull(row);
        return panes.at(waitsForEnd ? LAST : batch.columns()[windowEnd].getLong(row));
    }

    @Override
    public long advance(long watermark) {
        while (!panes.byTime().isEmpty() && nextDue() <= watermark) {
            Pane pane = panes.byTime().firstEntry().getValue();
            output.give(panes.keys(), withRows(pane.groups), pane.time, pane.time);
            panes.dropBefore(pane.time + 1);
        }
        output.flush();
        return watermark;
    }

    private Groups withRows(Groups all) {
        if (rowCount == NONE) {
            return all;
        }
        Groups left = new Groups(cells);
        Column rows = new Column(1);
        for (int i = 0; i < all.size(); i++) {
            cells.peek(all.cells().get(i), rowCount, rows, 0);
            if (rows.getLong(0) > 0) {
                left.add(all.keys().get(i), all.cells().get(i));
            }
        }
        return left;
    }

    @Override
    public long pendingUntil() {
        Long last = panes.byTime().lowerKey(LAST);
        return last == null ? NO_TIME : last;
    }

    @Override
    public long nextDue() {
        return panes.byTime().isEmpty() || panes.byTime().firstKey() == LAST
                ? END_OF_TIME
                : panes.byTime().firstKey();
    }
}
