package io.cellbus.engine.rank;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.TopNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;

/** Gives the rows whose ranks are wanted, with the rank if that is wanted too. For one thread. */
final class RankOutput {
    private final Emitter emitter;
    private final TopNode top;

    RankOutput(PlanNode node, Wiring wiring) {
        this.emitter = new Emitter(node.getTypesCount(), wiring);
        this.top = node.getTop();
    }

    boolean wants(long rank) {
        return rank > top.getSkip() && rank <= top.getLast();
    }

    void give(HeldRow held, long rank, long cause, boolean retraction) {
        if (wants(rank)) {
            int to = emitter.add(cause, retraction);
            RowCodec.read(held.bytes(), emitter.columns(), 0, to);
            setRank(to, rank);
        }
    }

    /** The row can still be late further on. */
    void passOn(RowBatch batch, int row, long rank) {
        if (wants(rank)) {
            emitter.passOn(batch.arrival());
            setRank(emitter.add(batch.causes()[row], false, batch.columns(), row), rank);
        }
    }

    private void setRank(int row, long rank) {
        if (top.getWithRank()) {
            Column[] columns = emitter.columns();
            columns[columns.length - 1].setLong(row, rank);
        }
    }

    void flush() {
        emitter.flush();
    }
}
