package io.cellbus.engine.join;

import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.join.Role.Alone;
import io.cellbus.engine.join.Role.Keeping;
import io.cellbus.expr.vector.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matches one batch against the rows kept of the other input, in every kind of join. Its own side changes only as each
 * row ends, and is not searched, so the pairs of many rows can wait for the condition together.
 */
final class Matching implements Residual.Matches {
    private final RowBatch batch;
    private final Side own;
    private final Side other;
    private final boolean givesPairs;
    private final @Nullable Residual residual;
    private final JoinOutput output;

    /** Neither side counts the matches of this side's rows beyond the first. */
    private final boolean firstMatchSuffices;

    /** The other side's rows that need no more matches. They are removed when no search is under way. */
    private final List<HeldRow> settled = new ArrayList<>();

    /** Of the row that is being reported on. */
    private int matches;

    Matching(RowBatch batch, Side own, Side other, boolean givesPairs, @Nullable Residual residual, JoinOutput output) {
        this.batch = batch;
        this.own = own;
        this.other = other;
        this.givesPairs = givesPairs;
        this.residual = residual;
        this.output = output;
        this.firstMatchSuffices = !givesPairs
                && other.role.alone() == Alone.NEVER
                && (!other.updating || own.role.keeping() == Keeping.NOTHING);
    }

    void add(int row) {
        Column[] columns = batch.columns();
        if (own.canMatch(columns, row)) {
            if (own.role.keeping() == Keeping.ONE_PER_KEY && !own.count(columns, row, batch.retracts(row))) {
                return;
            }
            search(row);
        }
        if (residual == null) {
            end(row);
        } else {
            residual.addEnd(row);
            reportIfFull(residual);
        }
        removeSettled();
    }

    void finish() {
        if (residual != null) {
            residual.report(this);
        }
        removeSettled();
    }

    private void search(int row) {
        long time = own.timeOf(batch.columns(), row);
        long latest = time + own.role.latest();
        HeldRow partner = other.firstFrom(own.keyOf(batch.columns(), row), time + own.role.earliest());
        for (; partner != null && partner.sortKey() <= latest; partner = partner.next()) {
            if (offer(row, partner) && firstMatchSuffices && matches > 0) {
                return;
            }
        }
    }

    /** Returns whether this pair and all before it have been decided. */
    private boolean offer(int row, HeldRow partner) {
        if (residual == null) {
            match(row, partner);
            return true;
        }
        output.setPair(residual.columns(), residual.addPair(row, partner), own, batch, row, partner);
        return reportIfFull(residual);
    }

    private boolean reportIfFull(Residual pairs) {
        boolean full = pairs.isFull();
        if (full) {
            pairs.report(this);
        }
        return full;
    }

    @Override
    public void match(int row, HeldRow partner) {
        matches++;
        boolean tallied = other.role.alone() != Alone.NEVER;
        boolean retraction = batch.retracts(row);
        // Where no match can be taken back the first is the only one to count, which spares the checkpoints.
        if (tallied && !retraction && (own.updating || partner.tally() == 0)) {
            tally(row, partner, partner.tally() + 1);
        }
        if (givesPairs) {
            output.givePair(own, batch, row, partner);
        }
        if (tallied && retraction) {
            tally(row, partner, partner.tally() - 1);
        }
    }

    private void tally(int row, HeldRow partner, int tally) {
        boolean matched = tally > 0;
        boolean wasMatched = partner.tally() > 0;
        other.setTally(partner, tally);
        if (matched == wasMatched) {
            return;
        }
        Alone alone = other.role.alone();
        if (alone != Alone.IF_NEVER_MATCHED) {
            output.giveAlone(other, partner, batch.causes()[row], matched == (alone == Alone.WHILE_UNMATCHED));
        }
        if (other.role.keeping() == Keeping.UNTIL_MATCHED) {
            settled.add(partner);
        }
    }

    @Override
    public void end(int row) {
        Column[] columns = batch.columns();
        boolean canMatch = own.canMatch(columns, row);
        boolean alone = switch (own.role.alone()) {
            case NEVER -> false;
            case WHILE_MATCHED -> matches > 0;
            case WHILE_UNMATCHED -> matches == 0;
            case IF_NEVER_MATCHED -> !canMatch;
        };
        if (alone) {
            output.giveAlone(own, batch, row);
        }
        Keeping keeping = own.role.keeping();
        if (canMatch && (keeping == Keeping.EVERY_ROW || (keeping == Keeping.UNTIL_MATCHED && matches == 0))) {
            if (batch.retracts(row)) {
                own.retract(columns, row);
            } else {
                own.add(columns, row, matches);
            }
        }
        matches = 0;
    }

    private void removeSettled() {
        if (!settled.isEmpty()) {
            settled.forEach(other::remove);
            settled.clear();
        }
    }
}
