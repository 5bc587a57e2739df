package io.cellbus.engine.rank;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.held.RowTree;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gives every change to the first rows. The changes of one cause are netted, and retractions go first. */
final class UpdatingTop extends RankingTop {
    /** The rank of a row that is not there. */
    private static final long ABSENT = 0;

    private static final class Move {
        final long from;
        long to;

        Move(long from) {
            this.from = from;
        }
    }

    private final long skip;
    private final long last;
    private final boolean withRank;
    private Map<HeldRow, Move> moves = new LinkedHashMap<>();
    private long cause;

    UpdatingTop(PlanNode node, Wiring wiring) {
        super(node, wiring);
        this.skip = Math.min(node.getTop().getSkip(), Integer.MAX_VALUE);
        this.last = Math.min(node.getTop().getLast(), Integer.MAX_VALUE);
        this.withRank = node.getTop().getWithRank();
    }

    @Override
    public void accept(int input, RowBatch batch) {
        super.accept(input, batch);
        giveMoves();
        output.flush();
    }

    @Override
    void added(HeldRow held, long cause) {
        noteMoves(held, cause, true);
    }

    @Override
    void retracting(HeldRow held, long cause) {
        noteMoves(held, cause, false);
    }

    /** The row is in its tree, whether it comes or goes. */
    private void noteMoves(HeldRow held, long newCause, boolean comes) {
        if (newCause != cause) {
            giveMoves();
            cause = newCause;
        }
        long rank = Rankings.rankOf(held);
        note(held, ABSENT, rank, comes);
        if (!rankings.displacesOthers(held)) {
            return;
        }
        if (withRank) {
            displace(held.tree(), Math.max(rank, skip) + 1, last + 1, comes);
        } else {
            // Only the rows that cross either bound change the result.
            if (rank <= skip && skip < last) {
                displace(held.tree(), skip + 1, skip + 1, comes);
            }
            if (rank <= last) {
                displace(held.tree(), last + 1, last + 1, comes);
            }
        }
    }

    /** The ranks are 2 or more. */
    private void displace(RowTree tree, long fromRank, long toRank, boolean comes) {
        HeldRow before = fromRank > toRank ? null : tree.reaching(fromRank - 1);
        if (before == null) {
            return;
        }
        long rank = Rankings.rankOf(before) + before.weight();
        for (HeldRow held = before.next(); held != null && rank <= toRank; held = held.next()) {
            note(held, rank - 1, rank, comes);
            rank += held.weight();
        }
    }

    private void note(HeldRow held, long rankWithout, long rankWith, boolean comes) {
        if (output.wants(rankWithout) || output.wants(rankWith)) {
            Move move = moves.computeIfAbsent(held, _ -> new Move(comes ? rankWithout : rankWith));
            move.to = comes ? rankWith : rankWithout;
        }
    }

    private void giveMoves() {
        if (moves.isEmpty()) {
            return;
        }
        moves.forEach((held, move) -> {
            if (shows(move)) {
                output.give(held, move.from, cause, true);
            }
        });
        moves.forEach((held, move) -> {
            if (shows(move)) {
                output.give(held, move.to, cause, false);
            }
        });
        // Clearing would take as long as the map once was large.
        moves = new LinkedHashMap<>();
    }

    private boolean shows(Move move) {
        return withRank ? move.from != move.to : output.wants(move.from) != output.wants(move.to);
    }
}
