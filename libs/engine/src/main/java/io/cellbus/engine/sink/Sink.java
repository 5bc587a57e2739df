package io.cellbus.engine.sink;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.Limits;
import io.cellbus.api.stored.Plan;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.json.JsonWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns the last node's rows into messages. For one thread. */
public abstract sealed class Sink implements Operator permits Appends, Upserts {
    private static final int KEPT_BYTES = 16 * Limits.KIB;

    final Output output;
    final Budget budget;
    private final RowFormat format;
    private JsonWriter json = new JsonWriter(0);
    long written;
    private long refused;

    Sink(RowFormat format, Output output, Budget budget) {
        this.format = format;
        this.output = output;
        this.budget = budget;
    }

    public static Sink of(Plan plan, RowFormat format, Output output, Wiring wiring) {
        return plan.getUpdating()
                ? new Upserts(plan, format, output, wiring)
                : new Appends(format, output, wiring.budget());
    }

    /** Messages given. */
    public long written() {
        return written;
    }

    /** Rows that no message could hold. */
    public long refused() {
        return refused;
    }

    /** Gives what it holds back. No later row has the cause of an earlier one. */
    public void flush() {
        if (json.array().length > KEPT_BYTES) {
            json = new JsonWriter(0);
        }
    }

    /** The row's JSON until the next call, or null if it is too large, in which case an insertion is rejected. */
    final @Nullable JsonWriter spell(RowBatch batch, int row) {
        if (json.size() > Limits.KIB) {
            budget.check();
        }
        json.truncate(0);
        if (format.write(batch.columns(), row, Limits.PAYLOAD_BYTES, json)) {
            return json;
        }
        if (!batch.retracts(row)) {
            refused++;
            output.reject(Rejection.tooLarge(json.array()));
        }
        return null;
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt64NoTag(written);
        out.writeUInt64NoTag(refused);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        written = in.readUInt64();
        refused = in.readUInt64();
    }
}
