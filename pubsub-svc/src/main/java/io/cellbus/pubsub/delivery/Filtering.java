package io.cellbus.pubsub.delivery;

import io.cellbus.api.batch.RecordReader;
import io.cellbus.expr.Condition;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Gathers records, so that a filter runs on many at once. Each thread keeps one, as its arrays are large. */
final class Filtering {
    private static final ThreadLocal<@Nullable Filtering> SPARE = new ThreadLocal<>();

    private final MessageRows rows = new MessageRows();
    private final int[] places = new int[MessageRows.CAPACITY];
    private final int[] selection = new int[MessageRows.CAPACITY];

    private Filtering() {}

    static Filtering borrow() {
        Filtering spare = SPARE.get();
        SPARE.remove();
        return spare == null ? new Filtering() : spare;
    }

    /** Not after a failure, which may have left anything in it. */
    void giveBack() {
        SPARE.set(this);
    }

    void add(RecordReader record, int place) {
        int row = rows.size();
        places[row] = place;
        selection[row] = row;
        rows.add(record);
    }

    /** Sets the places of the gathered records that match, and forgets them all. */
    void flush(Condition condition, BitSet matched, Faults faults) {
        if (rows.size() > 0) {
            int kept = condition.select(rows, selection, rows.size(), faults);
            for (int i = 0; i < kept; i++) {
                matched.set(places[selection[i]]);
            }
            rows.clear();
        }
    }
}
