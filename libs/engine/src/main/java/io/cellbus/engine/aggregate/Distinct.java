package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.state.Account;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import java.io.IOException;

/** Gives another fold each value once. */
final class Distinct extends BagFold {
    private final int[] arguments;
    private final boolean retracts;
    private final Fold inner;
    private final RowCodec codec = new RowCodec();
    private final Column[] unpacked;

    /** @param inner reads the arguments as its first columns */
    Distinct(int[] arguments, boolean retracts, Fold inner, Account account) {
        super(null, account);
        this.arguments = arguments;
        this.retracts = retracts;
        this.inner = inner;
        this.unpacked = Emitter.newColumns(arguments.length, 1);
    }

    @Override
    byte[] pack(Column[] columns, int row) {
        return codec.key(columns, arguments, row).toBytes();
    }

    @Override
    void change(int slot, byte[] value, long times) {
        if (retracts ? bag(slot).change(value, times) : bag(slot).include(value)) {
            RowCodec.read(value, unpacked, 0, 0);
            inner.change(slot, unpacked, 0, Long.signum(times));
        }
    }

    @Override
    public int bytesPerSlot() {
        return super.bytesPerSlot() + inner.bytesPerSlot();
    }

    @Override
    public void resize(int slots) {
        super.resize(slots);
        inner.resize(slots);
    }

    @Override
    public void result(int slot, Column out, int row) {
        inner.result(slot, out, row);
    }

    @Override
    public void reset(int slot) {
        super.reset(slot);
        inner.reset(slot);
    }

    @Override
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        super.save(slot, out, whole);
        inner.save(slot, out, whole);
    }

    @Override
    public void load(int slot, CodedInputStream in) throws IOException {
        super.load(slot, in);
        inner.load(slot, in);
    }
}
