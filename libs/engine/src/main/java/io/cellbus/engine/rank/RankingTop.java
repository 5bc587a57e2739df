package io.cellbus.engine.rank;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.held.HeldRow;
import java.io.IOException;

/** An operator whose state is the ranked rows of each partition. */
abstract sealed class RankingTop implements Operator permits ClosingTop, UpdatingTop {
    final Rankings rankings;
    final RankOutput output;

    RankingTop(PlanNode node, Wiring wiring) {
        this.rankings = new Rankings(node.getTop(), wiring);
        this.output = new RankOutput(node, wiring);
    }

    /** The row has just been added. */
    void added(HeldRow held, long cause) {}

    /** The row is about to be retracted. */
    void retracting(HeldRow held, long cause) {}

    @Override
    public void accept(int input, RowBatch batch) {
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            if (batch.retracts(row)) {
                HeldRow held = rankings.find(batch.columns(), row);
                retracting(held, batch.causes()[row]);
                rankings.remove(held);
            } else {
                HeldRow held = rankings.add(batch.columns(), row);
                if (held != null) {
                    added(held, batch.causes()[row]);
                    rankings.trim(held.tree());
                }
            }
        }
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        rankings.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        rankings.load(in);
    }
}
