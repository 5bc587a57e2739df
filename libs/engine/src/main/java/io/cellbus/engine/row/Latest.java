package io.cellbus.engine.row;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Keeps each key's latest row, and gives the changes. */
public final class Latest implements Operator, StateMap.Codec<byte[]> {
    private static final int ROW_BYTES = 28;

    private final int[] key;
    private final int tombstone;

    private final Wiring wiring;
    private final StateMap<byte[]> rows;
    private final RowCodec codec = new RowCodec();
    private final Emitter out;

    public Latest(PlanNode node, Wiring wiring) {
        this.key = new int[] {node.getLatest().getKey()};
        this.tombstone = node.getLatest().getTombstone();
        this.out = new Emitter(node.getTypesCount(), wiring);
        this.wiring = wiring;
        this.rows = new StateMap<>(wiring, this);
    }

    @Override
    public void accept(int input, RowBatch batch) {
        for (int i = 0; i < batch.count(); i++) {
            replace(batch.columns(), batch.rows()[i], batch.causes()[batch.rows()[i]]);
        }
        out.flush();
    }

    private void replace(Column[] columns, int row, long cause) {
        byte[] after =
                columns[tombstone].isTrue(row) ? null : codec.row(columns, row).toBytes();
        int slot = rows.find(codec.key(columns, key, row));
        byte[] before = slot == KeyTable.ABSENT ? null : rows.get(slot);
        if (Arrays.equals(before, after)) {
            return;
        }
        if (before != null) {
            RowCodec.read(before, out.columns(), 0, out.add(cause, true));
            dropped(before);
        }
        if (after == null) {
            rows.remove(slot);
        } else {
            wiring.budget().charge(ROW_BYTES + after.length);
            rows.set(before == null ? rows.change(codec) : rows.change(slot), after);
            RowCodec.read(after, out.columns(), 0, out.add(cause, false));
        }
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        rows.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        rows.load(in);
    }

    @Override
    public void write(byte[] row, CodedOutputStream out, boolean whole) throws IOException {
        out.writeByteArrayNoTag(row);
    }

    @Override
    public byte[] read(byte[] rowKey, byte @Nullable [] before, CodedInputStream in) throws IOException {
        if (before != null) {
            dropped(before);
        }
        byte[] row = in.readByteArray();
        wiring.budget().charge(ROW_BYTES + row.length);
        return row;
    }

    @Override
    public void dropped(byte[] row) {
        wiring.budget().refund(ROW_BYTES + row.length);
    }
}
