package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Budget;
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

/** Gives every change at once: a row that changes its group's result retracts the old one and gives the new. */
final class UpdatingAggregate implements Operator {
    /** A group, its reference and its marks. */
    private static final int BYTES_PER_GROUP = 40;

    private static final int BEFORE = 0;
    private static final int AFTER = 1;

    private final int[] keys;
    private final boolean retracts;
    private final Budget budget;
    private final Cells cells;
    private final StateMap<Group> groups;
    private final Emitter emitter;
    private final PendingArrays arrays;
    private final RowCodec key = new RowCodec();
    private final RowCodec before = new RowCodec();
    private final RowCodec after = new RowCodec();
    private final Column[] results;

    private static final class Group {
        final int cell;
        long rows;

        Group(int cell) {
            this.cell = cell;
        }
    }

    UpdatingAggregate(PlanNode node, Wiring wiring) {
        this.keys = Aggregates.keysOf(node);
        this.retracts = wiring.inputs().getFirst().getUpdating();
        this.budget = wiring.budget();
        this.cells = new Cells(node.getAggregate().getCallsList(), wiring);
        this.groups = new StateMap<>(wiring, new GroupCodec());
        this.emitter = new Emitter(node.getTypesCount(), wiring);
        this.arrays = new PendingArrays(node, node.getAggregate().getCallsList());
        this.results = Emitter.newColumns(node.getAggregate().getCallsCount(), 2);
    }

    @Override
    public void start() {
        if (keys.length == 0) {
            int slot = groups.change(key.clear());
            Group group = newGroup();
            groups.set(slot, group);
            // A row that is never retracted keeps the one group alive.
            group.rows = 1;
            cells.give(group.cell, results, 0, AFTER);
            give(slot, AFTER, RowBatch.causeAt(NO_TIME));
            emitter.flush();
        }
    }

    @Override
    public void accept(int input, RowBatch batch) {
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            key.key(batch.columns(), keys, row);
            // A repeated row changes nothing in a DISTINCT of rows that stay.
            if (retracts || results.length > 0 || groups.find(key) == KeyTable.ABSENT) {
                change(groups.change(key), batch, row);
            }
        }
        emitter.flush();
    }

    private void change(int slot, RowBatch batch, int row) {
        long cause = batch.causes()[row];
        boolean retraction = batch.retracts(row);
        Group known = groups.get(slot);
        if (known == null && retraction) {
            throw new IllegalStateException("A row was retracted that had not been given");
        }
        Group group = known == null ? newGroup() : known;
        if (known == null) {
            groups.set(slot, group);
        } else {
            for (int call = 0; call < results.length; call++) {
                cells.peek(group.cell, call, results[call], BEFORE);
            }
        }
        group.rows += retraction ? -1 : 1;
        if (group.rows == 0) {
            give(slot, BEFORE, cause);
            groups.remove(slot);
            discard(group);
            return;
        }
        cells.change(group.cell, batch.columns(), row, retraction);
        cells.give(group.cell, results, 0, AFTER);
        if (known == null) {
            give(slot, AFTER, cause);
        } else if (resultChanged()) {
            give(slot, BEFORE, cause);
            give(slot, AFTER, cause);
        }
    }

    /** Even from 1.5 to 1.50, as the next retraction must be the very row that was given. */
    private boolean resultChanged() {
        before.row(results, BEFORE);
        after.row(results, AFTER);
        return !Arrays.equals(before.array(), 0, before.length(), after.array(), 0, after.length());
    }

    private void give(int slot, int which, long cause) {
        int row = emitter.add(cause, which == BEFORE);
        RowCodec.read(groups.key(slot), emitter.columns(), 0, row);
        for (int i = 0; i < results.length; i++) {
            emitter.columns()[keys.length + i].copy(row, results[i], which);
        }
        arrays.note(emitter, row);
    }

    private Group newGroup() {
        budget.charge(BYTES_PER_GROUP);
        return new Group(cells.allocate());
    }

    private void discard(Group group) {
        budget.refund(BYTES_PER_GROUP);
        cells.free(group.cell);
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        groups.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        groups.load(in);
    }

    private final class GroupCodec implements StateMap.Codec<Group> {
        @Override
        public void write(Group group, CodedOutputStream out, boolean whole) throws IOException {
            out.writeUInt64NoTag(group.rows);
            cells.save(group.cell, out, whole);
        }

        @Override
        public Group read(byte[] packedKey, @Nullable Group known, CodedInputStream in) throws IOException {
            Group group = known == null ? newGroup() : known;
            group.rows = in.readUInt64();
            cells.load(group.cell, in);
            return group;
        }

        @Override
        public void dropped(Group group) {
            discard(group);
        }
    }
}
