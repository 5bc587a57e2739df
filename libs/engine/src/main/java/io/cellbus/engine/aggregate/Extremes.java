package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.state.Account;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** MIN, MAX, ARG_MIN and ARG_MAX of rows that are never retracted. It keeps the best row's values, and gives the last. */
final class Extremes implements Fold {
    private static final int VALUE_BYTES = 14;
    private static final int ARRAY_BYTES = 24;
    private static final int BIG_BYTES = 512;
    private static final byte[] NO_TEXT = {};

    private final int[] compared;
    private final int[] kept;
    private final int direction;
    private final Account account;
    private final RowCodec codec = new RowCodec();
    private Column[] best;
    private int slots;

    /** @param direction 1 for the greatest, and -1 for the least */
    Extremes(int[] compared, int direction, Account account) {
        this.compared = compared;
        this.kept = IntStream.range(0, compared.length).toArray();
        this.direction = direction;
        this.account = account;
        this.best = Emitter.newColumns(compared.length, 0);
    }

    @Override
    public int bytesPerSlot() {
        return compared.length * VALUE_BYTES;
    }

    @Override
    public void resize(int slots) {
        Column[] resized = Emitter.newColumns(best.length, slots);
        for (int i = 0; i < best.length; i++) {
            for (int slot = 0; slot < Math.min(slots, this.slots); slot++) {
                resized[i].copy(slot, best[i], slot);
            }
        }
        best = resized;
        this.slots = slots;
    }

    @Override
    public void change(int slot, Column[] columns, int row, int sign) {
        offer(slot, columns, compared, row);
    }

    @Override
    public void addAll(int[] slots, Column[] columns, int[] rows, int count) {
        offerAll(slots, columns, compared, rows, count);
    }

    @Override
    public void merge(int slot, Fold from, int fromSlot) {
        offer(slot, ((Extremes) from).best, kept, fromSlot);
    }

    @Override
    public void mergeAll(int[] slots, Fold from, int[] fromSlots, int count) {
        offerAll(slots, ((Extremes) from).best, kept, fromSlots, count);
    }

    private void offerAll(int[] slots, Column[] columns, int[] indexes, int[] rows, int count) {
        Column values = columns[indexes[0]];
        Column held = best[0];
        boolean alone = best.length == 1;
        for (int i = 0; i < count; i++) {
            int slot = slots[i];
            int row = rows[i];
            boolean small = alone && values.kind(row) == Kind.EXACT;
            if (small && held.kind(slot) == Kind.EXACT && held.scale(slot) == values.scale(row)) {
                long value = values.getLong(row);
                long before = held.getLong(slot);
                held.setExact(
                        slot, direction > 0 ? Math.max(before, value) : Math.min(before, value), held.scale(slot));
            } else if (small && held.isNull(slot)) {
                held.copy(slot, values, row);
            } else {
                offer(slot, columns, indexes, row);
            }
        }
    }

    private void offer(int slot, Column[] columns, int[] indexes, int row) {
        if (columns[indexes[0]].isNull(row)) {
            return;
        }
        int order = best[0].isNull(slot) ? direction : 0;
        for (int i = 0; order == 0 && i < best.length; i++) {
            order = RowOrder.compareValues(columns[indexes[i]], row, best[i], slot);
        }
        if (order == direction) {
            reset(slot);
            for (int i = 0; i < best.length; i++) {
                keep(best[i], slot, columns[indexes[i]], row);
            }
        }
    }

    /** Text is copied, as it would keep its whole batch of messages alive. */
    private void keep(Column held, int slot, Column values, int row) {
        if (values.kind(row) >= Kind.TEXT) {
            byte[] text = Arrays.copyOfRange(values.array(row), values.start(row), values.end(row));
            held.setSlice(slot, values.kind(row), text, 0, text.length);
        } else {
            held.copy(slot, values, row);
        }
        account.charge(bytesOf(held, slot));
    }

    private static int bytesOf(Column held, int slot) {
        if (held.kind(slot) >= Kind.TEXT) {
            return ARRAY_BYTES + held.end(slot) - held.start(slot);
        }
        return held.kind(slot) == Kind.BIG ? BIG_BYTES : 0;
    }

    @Override
    public void result(int slot, Column out, int row) {
        out.copy(row, best[best.length - 1], slot);
    }

    @Override
    public void reset(int slot) {
        for (Column held : best) {
            int bytes = bytesOf(held, slot);
            if (bytes > 0) {
                account.charge(-bytes);
                held.setText(slot, NO_TEXT, 0, 0);
            }
            held.setNull(slot);
        }
    }

    @Override
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        out.writeByteArrayNoTag(codec.row(best, slot).toBytes());
    }

    @Override
    public void load(int slot, CodedInputStream in) throws IOException {
        reset(slot);
        RowCodec.read(in.readByteArray(), best, 0, slot);
        for (Column held : best) {
            account.charge(bytesOf(held, slot));
        }
    }
}
