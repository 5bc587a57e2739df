package io.cellbus.engine.rank;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.TopNode.Ranking;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import java.io.IOException;

/** Gives the first rows of each partition as they come. */
final class FirstToArrive implements Operator {
    private final RankCounts counts;
    private final RankOutput output;

    /** With no order, these rankings put every row first. */
    private final boolean allTie;

    FirstToArrive(PlanNode node, Wiring wiring) {
        this.counts = new RankCounts(node.getTop(), wiring);
        this.output = new RankOutput(node, wiring);
        Ranking ranking = node.getTop().getRanking();
        this.allTie = ranking == Ranking.RANK || ranking == Ranking.DENSE_RANK;
    }

    @Override
    public void accept(int input, RowBatch batch) {
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            output.passOn(batch, row, allTie ? 1 : counts.rank(batch.columns(), row, 0));
        }
        output.flush();
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        counts.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        counts.load(in);
    }
}
