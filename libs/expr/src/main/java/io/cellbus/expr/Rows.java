package io.cellbus.expr;

import io.cellbus.api.Limits;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A batch of rows to evaluate on, with the working memory for that. For one thread. */
public abstract sealed class Rows implements Source permits MessageRows, ColumnRows {
    public static final int CAPACITY = 1024;

    final int capacity;
    final Frame frame;
    private final Map<Integer, Column> inputs = new HashMap<>();

    Rows(int capacity) {
        this.capacity = Objects.checkIndex(capacity, CAPACITY + 1);
        this.frame = new Frame(this, capacity);
    }

    /** Supplies the column that expressions know by this index. Its values must be of the type that they declare. */
    public final void bind(int index, Column column) {
        inputs.put(index, column);
    }

    final Column input(int index) {
        return Objects.requireNonNull(inputs.get(index), "An input column is not bound.");
    }

    @Override
    public int bytesOf(int row) {
        long bytes = 0;
        if (!inputs.isEmpty()) {
            for (Column column : inputs.values()) {
                bytes += column.kind(row) >= Kind.TEXT ? column.end(row) - column.start(row) : 0;
            }
        }
        return (int) Math.min(bytes, Limits.BATCH_BYTES);
    }

    /** The most memory that the text of all results so far can keep in use. */
    public final long computedBytes() {
        return frame.allocatedTextBytes();
    }

    /** Ends each evaluation. */
    void finish(Faults faults) {
        faults.add(frame.finish());
    }
}
