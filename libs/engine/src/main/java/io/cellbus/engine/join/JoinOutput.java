package io.cellbus.engine.join;

import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.held.HeldRow;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;

/** Lays out a join's rows: the left columns and then, unless it only tests for a match, the right ones. */
final class JoinOutput {
    private final Emitter emitter;
    private final Side left;

    JoinOutput(Emitter emitter, Side left) {
        this.emitter = emitter;
        this.left = left;
    }

    void givePair(Side side, RowBatch batch, int row, HeldRow partner) {
        int to = emitter.add(batch.causes()[row], batch.retracts(row));
        setPair(emitter.columns(), to, side, batch, row, partner);
    }

    /** @param side that of the batch */
    void setPair(Column[] columns, int to, Side side, RowBatch batch, int row, HeldRow partner) {
        copy(columns, to, side, batch, row);
        RowCodec.read(partner.bytes(), columns, side == left ? left.width : 0, to);
    }

    void giveAlone(Side side, RowBatch batch, int row) {
        int to = addNulls(batch.causes()[row], batch.retracts(row));
        copy(emitter.columns(), to, side, batch, row);
    }

    void giveAlone(Side side, HeldRow held, long cause, boolean retraction) {
        int to = addNulls(cause, retraction);
        RowCodec.read(held.bytes(), emitter.columns(), firstColumnOf(side), to);
    }

    private int addNulls(long cause, boolean retraction) {
        int to = emitter.add(cause, retraction);
        for (Column column : emitter.columns()) {
            column.setNull(to);
        }
        return to;
    }

    private void copy(Column[] columns, int to, Side side, RowBatch batch, int row) {
        int first = firstColumnOf(side);
        for (int i = 0; i < side.width; i++) {
            columns[first + i].copy(to, batch.columns()[i], row);
        }
    }

    private int firstColumnOf(Side side) {
        return side == left ? 0 : left.width;
    }
}
