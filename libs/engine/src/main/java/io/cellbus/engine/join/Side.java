package io.cellbus.engine.join;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.DueQueue;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.held.HeldRows;
import io.cellbus.engine.held.RowGroups;
import io.cellbus.engine.held.RowTree;
import io.cellbus.engine.join.Role.Alone;
import io.cellbus.engine.join.Role.Keeping;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a join keeps of one input, by key, time and arrival. Without an interval every time is 0. If rows are
 * ever given alone, a row's tally counts its matches. For one thread.
 */
final class Side implements HeldRows.Owner {
    final Role role;
    final int width;
    final boolean updating;

    private final int[] keys;
    private final int[] neededColumns;
    private final RowCodec key = new RowCodec();
    private final HeldRows rows;
    private final RowGroups groups;
    private final DueQueue expiring = new DueQueue((_, _) -> 0);

    /** How many rows will be given at each watermark, unless they find a match. */
    private final TreeMap<Long, Integer> waiting = new TreeMap<>();

    private long lastExpiry = Operator.NO_TIME;

    Side(Role role, PlanNode input, List<JoinNode.Key> keys, ToIntFunction<JoinNode.Key> columnOf, Wiring wiring) {
        this.role = role;
        this.width = input.getTypesCount();
        this.updating = input.getUpdating();
        this.keys = keys.stream().mapToInt(columnOf).toArray();
        this.neededColumns = IntStream.concat(
                        keys.stream().filter(each -> !each.getNullsMatch()).mapToInt(columnOf),
                        IntStream.of(role.time()).filter(time -> time != Role.NO_COLUMN))
                .toArray();
        this.rows = new HeldRows(width, updating && role.keeping() != Keeping.ONE_PER_KEY, wiring);
        this.groups = new RowGroups(wiring.budget());
    }

    /** A row that cannot is never kept. */
    boolean canMatch(Column[] columns, int row) {
        for (int column : neededColumns) {
            if (columns[column].isNull(row)) {
                return false;
            }
        }
        return true;
    }

    long timeOf(Column[] columns, int row) {
        return role.time() == Role.NO_COLUMN ? 0 : columns[role.time()].getLong(row);
    }

    RowCodec keyOf(Column[] columns, int row) {
        return key.key(columns, keys, row);
    }

    /** The first row with the key and no earlier time. */
    @Nullable
    HeldRow firstFrom(RowCodec sought, long time) {
        RowTree tree = groups.find(sought);
        return tree == null ? null : tree.ceiling(time);
    }

    void add(Column[] columns, int row, int matches) {
        HeldRow held = rows.add(columns, row);
        if (role.alone() != Alone.NEVER) {
            rows.setTally(held, matches);
        }
        restore(held, columns, row);
    }

    void retract(Column[] columns, int row) {
        remove(rows.find(columns, row));
    }

    /** For {@link Keeping#ONE_PER_KEY}. Returns whether the key has come or gone. */
    boolean count(Column[] columns, int row, boolean retraction) {
        HeldRow held = firstFrom(keyOf(columns, row), 0);
        if (held == null) {
            add(columns, row, 0);
        } else if (retraction && held.tally() == 0) {
            remove(held);
        } else {
            setTally(held, held.tally() + (retraction ? -1 : 1));
            return false;
        }
        return true;
    }

    @Override
    public void restore(HeldRow held, Column[] values) {
        restore(held, values, 0);
    }

    private void restore(HeldRow held, Column[] columns, int row) {
        long time = timeOf(columns, row);
        RowTree tree = groups.open(keyOf(columns, row));
        tree.insert(held, time, tree.floor(time, _ -> true));
        if (role.expires()) {
            expiring.add(held, time);
            lastExpiry = Math.max(lastExpiry, expiryOf(held));
        }
        countWaiting(held, 1);
    }

    @Override
    public void remove(HeldRow held) {
        countWaiting(held, -1);
        held.tree().remove(held);
        rows.remove(held);
    }

    @Override
    public void setTally(HeldRow held, int tally) {
        if (tally != held.tally()) {
            countWaiting(held, -1);
            rows.setTally(held, tally);
        }
    }

    boolean isWaiting(HeldRow held) {
        return role.alone() == Alone.IF_NEVER_MATCHED && held.tally() == 0;
    }

    private void countWaiting(HeldRow held, int change) {
        if (isWaiting(held)) {
            waiting.merge(expiryOf(held), change, (count, more) -> count + more == 0 ? null : count + more);
        }
    }

    /** The first row to expire, if it has by the watermark. */
    @Nullable
    HeldRow expiredBy(long watermark) {
        HeldRow first = expiring.first();
        return first != null && expiryOf(first) <= watermark ? first : null;
    }

    long expiryOf(HeldRow held) {
        return held.sortKey() + role.lifetime();
    }

    /** A watermark by which every row has expired. */
    long heldUntil() {
        return expiring.first() == null ? Operator.NO_TIME : lastExpiry;
    }

    long pendingUntil() {
        return waiting.isEmpty() ? Operator.NO_TIME : waiting.lastKey();
    }

    long nextDue() {
        return waiting.isEmpty() ? Operator.END_OF_TIME : waiting.firstKey();
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        rows.save(out, whole);
    }

    void load(CodedInputStream in) throws IOException {
        rows.load(in, this);
    }
}
