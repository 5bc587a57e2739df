package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.List;

/** The accumulators of all of a node's calls. A cell is one slot in each of them. */
final class Cells {
    private final Accumulator[] calls;
    private final Faults faults;
    private IntList free = new IntList();
    private int count;

    /** The calls are those of the node, and perhaps more. */
    Cells(List<AggregateCall> calls, Wiring wiring) {
        PlanNode input = wiring.inputs().getFirst();
        this.calls = calls.stream()
                .map(call -> Accumulator.of(call, input.getTypesList(), input.getUpdating(), wiring))
                .toArray(Accumulator[]::new);
        this.faults = wiring.faults();
    }

    /** Returns an empty cell. */
    int allocate() {
        if (free.size() > 0) {
            return free.removeLast();
        }
        allocateFirst(count + 1);
        return count - 1;
    }

    /** Takes all the cells below a number. */
    void allocateFirst(int cells) {
        count = cells;
        for (Accumulator call : calls) {
            call.grow(cells);
        }
    }

    void free(int cell) {
        if (free.size() + 1 == count) {
            freeAll();
            return;
        }
        free.add(cell);
        for (Accumulator call : calls) {
            call.reset(cell);
        }
    }

    void freeAll() {
        free = new IntList();
        count = 0;
        for (Accumulator call : calls) {
            call.release();
        }
    }

    void change(int cell, Column[] columns, int row, boolean retraction) {
        for (Accumulator call : calls) {
            if (retraction) {
                call.retract(cell, columns, row);
            } else {
                call.add(cell, columns, row);
            }
        }
    }

    void addAll(int[] cells, Column[] columns, int[] rows, int rowCount) {
        for (Accumulator call : calls) {
            call.addAll(cells, columns, rows, rowCount);
        }
    }

    void merge(int cell, int fromCell) {
        for (Accumulator call : calls) {
            call.merge(cell, call, fromCell);
        }
    }

    void mergeAll(int[] cells, Cells from, IntList fromCells) {
        for (int i = 0; i < calls.length; i++) {
            calls[i].mergeAll(cells, from.calls[i], fromCells.array(), fromCells.size());
        }
    }

    /** Sets the columns from one on to the results of the first calls, and counts those that fail. */
    void give(int cell, Column[] out, int first, int row) {
        for (int i = first; i < out.length; i++) {
            if (!calls[i - first].result(cell, out[i], row)) {
                faults.addFailure();
            }
        }
    }

    /** The same for a run of the listed cells, in the rows from one on. */
    void giveAll(IntList cells, int from, int rowCount, Column[] out, int first, int firstRow) {
        for (int column = first; column < out.length; column++) {
            Accumulator call = calls[column - first];
            for (int i = 0; i < rowCount; i++) {
                if (!call.result(cells.get(from + i), out[column], firstRow + i)) {
                    faults.addFailure();
                }
            }
        }
    }

    /** Sets one call's result, and counts no failure. */
    void peek(int cell, int call, Column out, int row) {
        calls[call].result(cell, out, row);
    }

    void save(int cell, CodedOutputStream out, boolean whole) throws IOException {
        for (Accumulator call : calls) {
            call.save(cell, out, whole);
        }
    }

    void load(int cell, CodedInputStream in) throws IOException {
        for (Accumulator call : calls) {
            call.load(cell, in);
        }
    }
}
