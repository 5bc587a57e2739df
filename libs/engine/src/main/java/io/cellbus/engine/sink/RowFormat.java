package io.cellbus.engine.sink;

import io.cellbus.api.Limits;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.vector.Column;

/** Spells a plan's rows as JSON objects. Immutable. */
public final class RowFormat {
    /** What is spelled ahead of its turn is held outside any budget. */
    private static final int AHEAD_BYTES = 4 * Limits.MIB;

    private final byte[][] labels;
    private final Term.Type[] types;

    public RowFormat(Plan plan) {
        this.types = plan.getNodesList().getLast().getTypesList().toArray(Term.Type[]::new);
        this.labels = new byte[types.length][];
        for (int i = 0; i < labels.length; i++) {
            JsonWriter label = new JsonWriter(16);
            label.put(i == 0 ? '{' : ',');
            label.text(plan.getNames(i));
            label.put(':');
            labels[i] = label.toByteString().toByteArray();
        }
    }

    /** Returns false, and may leave off, if the row takes more than so many bytes. */
    boolean write(Column[] columns, int row, int maxBytes, JsonWriter out) {
        int start = out.size();
        if (labels.length == 0) {
            out.put('{');
        }
        for (int i = 0; i < labels.length && out.size() - start < maxBytes; i++) {
            out.put(labels[i]);
            out.value(types[i], columns[i], row);
        }
        out.put('}');
        return out.size() - start <= maxBytes;
    }

    /** Spells as many of the first rows as fit in a few megabytes. */
    public SpelledRows spell(RowBatch batch) {
        JsonWriter json = new JsonWriter(256);
        int[] ends = new int[batch.count()];
        int count = 0;
        while (count < ends.length && write(batch.columns(), batch.rows()[count], AHEAD_BYTES - json.size(), json)) {
            ends[count++] = json.size();
            if (count == 1) {
                json.reserve((int) Math.min(AHEAD_BYTES, (ends.length - 1) * (json.size() * 9L / 8)));
            }
        }
        return new SpelledRows(json.array(), ends, count);
    }
}
