package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.state.Account;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A fold that keeps a {@link Bag} in each slot that is not empty. */
abstract class BagFold implements Fold {
    private final @Nullable Comparator<Bag.Member> order;
    private final Account account;
    private @Nullable Bag[] bags = {};

    BagFold(@Nullable Comparator<Bag.Member> order, Account account) {
        this.order = order;
        this.account = account;
    }

    abstract byte[] pack(Column[] columns, int row);

    /** @param times negative to retract */
    abstract void change(int slot, byte[] value, long times);

    final Bag bag(int slot) {
        Bag bag = bags[slot];
        if (bag == null) {
            bag = new Bag(order, account);
            bags[slot] = bag;
        }
        return bag;
    }

    final Collection<Bag.Member> members(int slot) {
        Bag bag = bags[slot];
        return bag == null ? Collections.emptyNavigableSet() : bag.members();
    }

    @Override
    public int bytesPerSlot() {
        return Integer.BYTES;
    }

    @Override
    public void resize(int slots) {
        bags = Arrays.copyOf(bags, slots);
    }

    @Override
    public final void change(int slot, Column[] columns, int row, int sign) {
        change(slot, pack(columns, row), sign);
        if (sign < 0 && members(slot).isEmpty()) {
            reset(slot);
        }
    }

    @Override
    public final void merge(int slot, Fold from, int fromSlot) {
        for (Bag.Member member : ((BagFold) from).members(fromSlot)) {
            change(slot, member.value(), member.count());
        }
    }

    @Override
    public void reset(int slot) {
        dropBag(slot);
    }

    private void dropBag(int slot) {
        Bag bag = bags[slot];
        if (bag != null) {
            bag.release();
            bags[slot] = null;
        }
    }

    @Override
    public void save(int slot, CodedOutputStream out, boolean whole) throws IOException {
        Bag bag = bags[slot];
        boolean anew = whole || bag == null || !bag.knowsChanges();
        out.writeBoolNoTag(anew);
        out.writeBoolNoTag(bag != null);
        if (bag != null) {
            bag.save(out, anew);
        }
    }

    @Override
    public void load(int slot, CodedInputStream in) throws IOException {
        if (in.readBool()) {
            dropBag(slot);
        }
        if (in.readBool()) {
            bag(slot).load(in);
        }
    }
}
