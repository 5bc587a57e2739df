package io.cellbus.engine.join;

import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.expr.ColumnRows;
import io.cellbus.expr.Condition;
import io.cellbus.expr.vector.Column;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Tests pairs against a join's condition a batch at a time, and reports on them in their order. For one thread. */
final class Residual {
    /** Is told of each arriving row's matches, and then that it has no more. */
    interface Matches {
        void match(int row, HeldRow partner);

        void end(int row);
    }

    private final Condition condition;
    private final Wiring wiring;
    private final ColumnRows pairs = new ColumnRows();
    private final Column[] columns;
    private final int[] selection = new int[RowBatch.CAPACITY];
    private final int[] rows = new int[RowBatch.CAPACITY];

    /** Null marks the end of a row's pairs. */
    private final @Nullable HeldRow[] partners = new HeldRow[RowBatch.CAPACITY];

    private int size;
    private int selected;

    Residual(Condition condition, int width, Wiring wiring) {
        this.condition = condition;
        this.wiring = wiring;
        this.columns = Emitter.newColumns(width, RowBatch.CAPACITY);
        for (int i = 0; i < width; i++) {
            pairs.bind(i, columns[i]);
        }
    }

    Column[] columns() {
        return columns;
    }

    boolean isFull() {
        return size == RowBatch.CAPACITY;
    }

    /** Returns the pair's place, at which the caller must set every column. */
    int addPair(int row, HeldRow partner) {
        selection[selected++] = size;
        rows[size] = row;
        partners[size] = partner;
        return size++;
    }

    void addEnd(int row) {
        for (Column column : columns) {
            column.setNull(size);
        }
        rows[size++] = row;
    }

    void report(Matches matches) {
        wiring.budget().check();
        pairs.resize(size);
        int kept = selected == 0 ? 0 : condition.select(pairs, selection, selected, wiring.faults());
        for (int at = 0, next = 0; at < size; at++) {
            HeldRow partner = partners[at];
            if (partner == null) {
                matches.end(rows[at]);
            } else if (next < kept && selection[next] == at) {
                next++;
                matches.match(rows[at], partner);
            }
        }
        Arrays.fill(partners, 0, size, null);
        for (Column column : columns) {
            column.forget(size);
        }
        size = 0;
        selected = 0;
    }
}
