package io.cellbus.engine.sink;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.expr.json.JsonWriter;

/** Gives a message for each row. */
public final class Appends extends Sink {
    Appends(RowFormat format, Output output, Budget budget) {
        super(format, output, budget);
    }

    @Override
    public void accept(int input, RowBatch batch) {
        accept(batch, SpelledRows.NONE);
    }

    public void accept(RowBatch batch, SpelledRows first) {
        budget.check();
        int start = 0;
        for (int i = 0; i < first.count(); i++) {
            output.append(first.json(), start, first.ends()[i] - start);
            start = first.ends()[i];
        }
        written += first.count();
        for (int i = first.count(); i < batch.count(); i++) {
            JsonWriter json = spell(batch, batch.rows()[i]);
            if (json != null) {
                output.append(json.array(), 0, json.size());
                written++;
            }
        }
    }
}
