package io.cellbus.engine.sink;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Counts the copies of each row of a result that has no unique key, so that each copy has a key of its own. */
final class Occurrences implements StateMap.Codec<Long> {
    private static final int COUNT_BYTES = 24;

    private final StateMap<Long> counts;
    private final Budget budget;
    private final RowCodec key = new RowCodec();
    private final Column hashes = new Column(1);

    Occurrences(Wiring wiring) {
        this.counts = new StateMap<>(wiring, this);
        this.budget = wiring.budget();
    }

    /** Returns how many copies the row with this hash had before. */
    long add(ByteString hash, long copies) {
        hashes.setText(0, hash.toByteArray(), 0, hash.size());
        key.clear().addValue(hashes, 0);
        int slot = counts.change(key);
        Long known = counts.get(slot);
        long before = known == null ? 0 : known;
        if (known == null) {
            budget.charge(COUNT_BYTES);
        }
        if (before + copies > 0) {
            counts.set(slot, before + copies);
        } else {
            counts.remove(slot);
            budget.refund(COUNT_BYTES);
        }
        return before;
    }

    StateMap<Long> state() {
        return counts;
    }

    @Override
    public void write(Long count, CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt64NoTag(count);
    }

    @Override
    public Long read(byte[] hash, @Nullable Long before, CodedInputStream in) throws IOException {
        budget.charge(before == null ? COUNT_BYTES : 0);
        return in.readUInt64();
    }

    @Override
    public void dropped(Long count) {
        budget.refund(COUNT_BYTES);
    }
}
