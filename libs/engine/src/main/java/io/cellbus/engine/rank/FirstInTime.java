package io.cellbus.engine.rank;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.DueQueue;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.held.HeldRows;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.expr.vector.Column;
import java.io.IOException;

/** Gives the earliest rows of each partition, each once the watermark has passed it. */
final class FirstInTime implements Operator, HeldRows.Owner {
    private final int time;
    private final RowOrder order;
    private final HeldRows rows;
    private final DueQueue pending;
    private final RankCounts counts;
    private final RankOutput output;
    private final Column[] unpacked;
    private long latest = NO_TIME;
    private long tie;

    FirstInTime(PlanNode node, Wiring wiring) {
        PlanNode input = wiring.inputs().getFirst();
        RowOrder rowOrder = new RowOrder(node.getTop().getOrderList(), input.getTypesList());
        this.time = node.getTop().getEventTime();
        this.order = rowOrder;
        this.rows = new HeldRows(input.getTypesCount(), false, wiring);
        this.pending = new DueQueue((first, second) -> rowOrder.compare(first.bytes(), second.bytes()));
        this.counts = new RankCounts(node.getTop(), wiring);
        this.output = new RankOutput(node, wiring);
        this.unpacked = Emitter.newColumns(input.getTypesCount(), 1);
    }

    @Override
    public void accept(int input, RowBatch batch) {
        Column[] columns = batch.columns();
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (columns[time].getLong(row) < batch.horizon(row)) {
                batch.rejectAsLate(row);
            } else if (!counts.isFull(columns, row)) {
                hold(rows.add(columns, row), columns[time].getLong(row));
            }
        }
    }

    private void hold(HeldRow held, long at) {
        pending.add(held, at);
        latest = Math.max(latest, at);
    }

    @Override
    public long advance(long watermark) {
        HeldRow previous = null;
        for (HeldRow held = pending.first(); held != null && held.sortKey() < watermark; held = pending.first()) {
            RowCodec.read(held.bytes(), unpacked, 0, 0);
            if (previous == null
                    || previous.sortKey() != held.sortKey()
                    || order.compare(unpacked, 0, previous.bytes()) != 0) {
                tie++;
            }
            output.give(held, counts.rank(unpacked, 0, tie), RowBatch.causeAt(held.sortKey() + 1), false);
            rows.remove(held);
            previous = held;
        }
        output.flush();
        return watermark;
    }

    @Override
    public long pendingUntil() {
        return pending.first() == null ? NO_TIME : latest + 1;
    }

    @Override
    public long nextDue() {
        HeldRow first = pending.first();
        return first == null ? END_OF_TIME : first.sortKey() + 1;
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        rows.save(out, whole);
        counts.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        rows.load(in, this);
        counts.load(in);
    }

    @Override
    public void restore(HeldRow held, Column[] values) {
        hold(held, values[time].getLong(0));
    }

    @Override
    public void remove(HeldRow held) {
        rows.remove(held);
    }
}
