package io.cellbus.engine.window;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Holds a session's rows until its bounds are known. */
final class SessionRows implements SessionContents<SessionRows.Held> {
    private static final int BYTES_PER_ROW = 32;

    private final int width;
    private final Budget budget;
    private final Emitter emitter;
    private final RowCodec codec = new RowCodec();

    static final class Held {
        private final List<byte[]> rows = new ArrayList<>(1);
        private int saved;
    }

    SessionRows(int width, Wiring wiring) {
        this.width = width;
        this.budget = wiring.budget();
        this.emitter = new Emitter(width, wiring);
    }

    @Override
    public Held create() {
        return new Held();
    }

    @Override
    public void add(Held held, Column[] columns, int row) {
        keep(held, codec.row(columns, row).toBytes());
    }

    private void keep(Held held, byte[] row) {
        budget.charge(BYTES_PER_ROW + row.length);
        held.rows.add(row);
    }

    @Override
    public void merge(Held into, Held from) {
        into.rows.addAll(from.rows);
        from.rows.clear();
    }

    @Override
    public void give(Held held, byte[] key, long start, long end) {
        for (byte[] packed : held.rows) {
            int row = emitter.add(RowBatch.causeAt(end), false);
            RowCodec.read(packed, emitter.columns(), 0, row);
            Windows.setBounds(emitter.columns(), width - 2, row, start, end);
        }
    }

    @Override
    public void flush() {
        emitter.flush();
    }

    @Override
    public void discard(Held held) {
        for (byte[] row : held.rows) {
            budget.refund(BYTES_PER_ROW + row.length);
        }
    }

    @Override
    public void save(Held held, CodedOutputStream out, boolean whole) throws IOException {
        List<byte[]> written = held.rows.subList(whole ? 0 : held.saved, held.rows.size());
        out.writeUInt32NoTag(written.size());
        for (byte[] row : written) {
            out.writeByteArrayNoTag(row);
        }
        held.saved = held.rows.size();
    }

    @Override
    public void load(Held held, CodedInputStream in) throws IOException {
        for (int left = in.readUInt32(); left > 0; left--) {
            keep(held, in.readByteArray());
        }
        held.saved = held.rows.size();
    }
}
