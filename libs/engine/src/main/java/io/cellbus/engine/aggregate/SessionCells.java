package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.window.SessionContents;
import io.cellbus.expr.vector.Column;
import java.io.IOException;

/** Keeps one cell for each session. */
final class SessionCells implements SessionContents<Integer> {
    private final Cells cells;
    private final GroupRows output;

    SessionCells(PlanNode node, Wiring wiring) {
        this.cells = new Cells(node.getAggregate().getCallsList(), wiring);
        this.output = new GroupRows(node, wiring);
    }

    @Override
    public Integer create() {
        return cells.allocate();
    }

    @Override
    public void add(Integer cell, Column[] columns, int row) {
        cells.change(cell, columns, row, false);
    }

    @Override
    public void merge(Integer into, Integer from) {
        cells.merge(into, from);
    }

    @Override
    public void give(Integer cell, byte[] key, long start, long end) {
        output.give(key, cells, cell, start, end);
    }

    @Override
    public void flush() {
        output.flush();
    }

    @Override
    public void discard(Integer cell) {
        cells.free(cell);
    }

    @Override
    public void save(Integer cell, CodedOutputStream out, boolean whole) throws IOException {
        cells.save(cell, out, whole);
    }

    @Override
    public void load(Integer cell, CodedInputStream in) throws IOException {
        cells.load(cell, in);
    }
}
