package io.cellbus.engine.rank;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.TopNode.Ranking;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.StateMap;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ranks rows that come in their order, and keeps only a count for each partition. For one thread. */
final class RankCounts implements StateMap.Codec<RankCounts.Count> {
    private static final int BYTES_PER_COUNT = 56;

    static final class Count {
        /** What the next row's rank follows, unless it ties. */
        private long taken;

        // A tie is ranked within one call of the operator, so these are not saved.
        private long tie = -1;
        private long rank;
    }

    private final Ranking ranking;
    private final long last;
    private final int[] partition;
    private final Budget budget;
    private final RowCodec key = new RowCodec();
    private final StateMap<Count> counts;

    RankCounts(TopNode top, Wiring wiring) {
        this.ranking = top.getRanking();
        this.last = top.getLast();
        this.partition =
                top.getPartitionList().stream().mapToInt(Integer::intValue).toArray();
        this.budget = wiring.budget();
        this.counts = new StateMap<>(wiring, this);
    }

    /** Whether no further row of the partition can rank. */
    boolean isFull(Column[] columns, int row) {
        int slot = counts.find(key.key(columns, partition, row));
        return slot != KeyTable.ABSENT && Objects.requireNonNull(counts.get(slot)).taken >= last;
    }

    /**
     * Returns the row's rank, or any number past the last rank.
     *
     * @param tie from 0, the same for just those rows that tie
     */
    long rank(Column[] columns, int row, long tie) {
        int slot = counts.find(key.key(columns, partition, row));
        if (slot == KeyTable.ABSENT) {
            slot = counts.change(key);
            counts.set(slot, newCount());
        }
        Count count = Objects.requireNonNull(counts.get(slot));
        boolean ties = count.tie == tie && (ranking == Ranking.RANK || ranking == Ranking.DENSE_RANK);
        if (!ties) {
            count.tie = tie;
            count.rank = count.taken + 1;
        }
        if (count.taken < last && (!ties || ranking == Ranking.RANK)) {
            count.taken++;
            counts.change(slot);
        }
        return count.rank;
    }

    private Count newCount() {
        budget.charge(BYTES_PER_COUNT);
        return new Count();
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        counts.save(out, whole);
    }

    void load(CodedInputStream in) throws IOException {
        counts.load(in);
    }

    @Override
    public void write(Count count, CodedOutputStream out, boolean whole) throws IOException {
        out.writeUInt64NoTag(count.taken);
    }

    @Override
    public Count read(byte[] key, @Nullable Count before, CodedInputStream in) throws IOException {
        Count count = before == null ? newCount() : before;
        count.taken = in.readUInt64();
        return count;
    }

    @Override
    public void dropped(Count count) {
        budget.refund(BYTES_PER_COUNT);
    }
}
