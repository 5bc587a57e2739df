package io.cellbus.fluxdb.sql;

import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Passes many rows to one prepared statement, as an array parameter for each column. */
public final class Columns<T> {
    private final List<T> rows;
    private final Tuple parameters;

    /** The columns follow the given leading parameters. */
    public Columns(Tuple leading, List<T> rows) {
        this.parameters = leading;
        this.rows = rows;
    }

    public Columns<T> longs(Function<T, Long> column) {
        return add(new Long[rows.size()], column);
    }

    public Columns<T> ints(Function<T, Integer> column) {
        return add(new Integer[rows.size()], column);
    }

    public Columns<T> bytes(Function<T, @Nullable Buffer> column) {
        return add(new Buffer[rows.size()], column);
    }

    public Columns<T> uuids(Function<T, @Nullable UUID> column) {
        return add(new UUID[rows.size()], column);
    }

    public Tuple parameters() {
        return parameters;
    }

    private Columns<T> add(@Nullable Object[] values, Function<T, ? extends @Nullable Object> column) {
        for (int i = 0; i < values.length; i++) {
            values[i] = column.apply(rows.get(i));
        }
        parameters.addValue(values);
        return this;
    }
}
