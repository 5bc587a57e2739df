package io.cellbus.engine.rank;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.TopNode.Ranking;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.held.HeldRows;
import io.cellbus.engine.held.RowGroups;
import io.cellbus.engine.held.RowTree;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of each partition in order. Unless the input is updating, it keeps only those that can still rank.
 *
 * <p>A row weighs as much as the next row's rank is greater: the last of a tie carries the weight, and the others have
 * none. So in every kind of ranking, a rank is 1 plus the weight before the row. For one thread.
 */
final class Rankings implements HeldRows.Owner {
    private static final int BYTES_PER_WINDOW = 400;

    private final Ranking ranking;
    private final long lastKept;
    private final int[] partition;
    private final int windowEnd;
    private final int width;
    /** Of rows that tie on a descending time, the one that came last is the latest. */
    private final boolean newestFirst;

    private final RowOrder order;
    private final HeldRows rows;
    private final Budget budget;
    private final RowCodec key = new RowCodec();

    /** Partitions by the watermark that closes them. */
    private final TreeMap<Long, RowGroups> windows = new TreeMap<>();

    private @Nullable RowGroups recentWindow;
    private long recentEnd;

    Rankings(TopNode top, Wiring wiring) {
        PlanNode input = wiring.inputs().getFirst();
        this.ranking = top.getRanking();
        this.lastKept = input.getUpdating() ? Long.MAX_VALUE : top.getLast();
        this.partition =
                top.getPartitionList().stream().mapToInt(Integer::intValue).toArray();
        this.windowEnd = top.getClosing().hasWindowEnd() ? top.getClosing().getWindowEnd() : -1;
        this.width = input.getTypesCount();
        this.newestFirst = !sharesRanks()
                && top.getOrderCount() == 1
                && top.getOrder(0).getDescending()
                && input.getTypes(top.getOrder(0).getColumn()) == Term.Type.TIMESTAMP;
        this.order = new RowOrder(top.getOrderList(), input.getTypesList());
        this.rows = new HeldRows(width, input.getUpdating(), wiring);
        this.budget = wiring.budget();
    }

    /** Returns null if the row cannot rank. Else the caller must {@link #trim} its tree. */
    @Nullable
    HeldRow add(Column[] columns, int row) {
        if (lastKept == 0) {
            return null;
        }
        RowTree tree = treeOf(columns, row);
        long sortKey = order.abbreviate(columns, row);
        HeldRow worst = tree.last();
        if (worst != null && tree.weight() >= lastKept && sortKey >= worst.sortKey()) {
            int sign = sortKey > worst.sortKey() ? 1 : order.compare(columns, row, worst.bytes());
            if (sign > 0 || (sign == 0 && !sharesRanks() && !newestFirst)) {
                return null;
            }
        }
        HeldRow held = rows.add(columns, row);
        insert(held, tree, sortKey, columns, row);
        return held;
    }

    @Override
    public void restore(HeldRow held, Column[] values) {
        insert(held, treeOf(values, 0), order.abbreviate(values, 0), values, 0);
    }

    private RowTree treeOf(Column[] columns, int row) {
        long end = endOf(columns, row);
        if (recentWindow == null || end != recentEnd) {
            recentEnd = end;
            recentWindow = windows.computeIfAbsent(end, _ -> {
                budget.charge(BYTES_PER_WINDOW);
                return new RowGroups(budget);
            });
        }
        return recentWindow.open(key.key(columns, partition, row));
    }

    private long endOf(Column[] columns, int row) {
        return windowEnd < 0 || columns[windowEnd].isNull(row) ? Operator.END_OF_TIME : columns[windowEnd].getLong(row);
    }

    private void insert(HeldRow held, RowTree tree, long sortKey, Column[] columns, int row) {
        int follows = newestFirst ? 1 : 0;
        HeldRow before = tree.floor(sortKey, other -> order.compare(columns, row, other.bytes()) >= follows);
        tree.insert(held, sortKey, before);
        int weight = 1;
        if (sharesRanks()
                && before != null
                && before.sortKey() == sortKey
                && order.compare(columns, row, before.bytes()) == 0) {
            weight += ranking == Ranking.RANK ? before.weight() : 0;
            tree.setWeight(before, 0);
        }
        tree.setWeight(held, weight);
    }

    private boolean sharesRanks() {
        return ranking == Ranking.RANK || ranking == Ranking.DENSE_RANK;
    }

    /** Drops the rows that have been pushed out for good. */
    void trim(RowTree tree) {
        for (HeldRow worst = tree.last();
                worst != null && tree.weight() - worst.weight() >= lastKept;
                worst = tree.last()) {
            remove(worst);
        }
    }

    /** The row that a retraction names. */
    HeldRow find(Column[] columns, int row) {
        return rows.find(columns, row);
    }

    @Override
    public void remove(HeldRow held) {
        RowTree tree = held.tree();
        HeldRow heir = held.weight() == 0 ? tree.reaching(rankOf(held)) : tiedBefore(held);
        if (heir != null) {
            tree.setWeight(heir, ranking == Ranking.RANK ? heir.weight() + held.weight() - 1 : 1);
        }
        tree.remove(held);
        rows.remove(held);
        if (tree.last() == null) {
            dropWindowIfEmpty(held);
        }
    }

    private void dropWindowIfEmpty(HeldRow removed) {
        long end = Operator.END_OF_TIME;
        if (windowEnd >= 0) {
            Column[] values = Emitter.newColumns(width, 1);
            RowCodec.read(removed.bytes(), values, 0, 0);
            end = endOf(values, 0);
        }
        if (Objects.requireNonNull(windows.get(end)).isEmpty()) {
            dropWindow(end);
        }
    }

    private void dropWindow(long end) {
        Objects.requireNonNull(windows.remove(end)).release();
        budget.refund(BYTES_PER_WINDOW);
        recentWindow = null;
    }

    static long rankOf(HeldRow held) {
        return held.tree().weightBefore(held) + 1L;
    }

    private static @Nullable HeldRow tiedBefore(HeldRow held) {
        HeldRow before = held.previous();
        return before != null && before.weight() == 0 ? before : null;
    }

    /** Whether the rows of greater ranks would each rank one better without it. */
    boolean displacesOthers(HeldRow held) {
        return ranking != Ranking.DENSE_RANK || (held.weight() > 0 && tiedBefore(held) == null);
    }

    /** Gives the partitions that close by the watermark, and forgets them. */
    void close(long watermark, RankOutput output) {
        while (!windows.isEmpty() && windows.firstKey() <= watermark) {
            long end = windows.firstKey();
            for (HeldRow first : windows.firstEntry().getValue().firstRows()) {
                long rank = 1;
                for (HeldRow held = first; held != null; held = held.next()) {
                    output.give(held, rank, RowBatch.causeAt(end), false);
                    rank += held.weight();
                    rows.remove(held);
                }
            }
            dropWindow(end);
        }
    }

    long firstEnd() {
        return windows.isEmpty() ? Operator.END_OF_TIME : windows.firstKey();
    }

    long lastEnd() {
        return windows.isEmpty() ? Operator.NO_TIME : windows.lastKey();
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        rows.save(out, whole);
    }

    void load(CodedInputStream in) throws IOException {
        rows.load(in, this);
    }
}
