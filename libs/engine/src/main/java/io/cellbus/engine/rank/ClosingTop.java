package io.cellbus.engine.rank;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Wiring;

/** Gives each partition once: when its window ends, or the input does. */
final class ClosingTop extends RankingTop {
    ClosingTop(PlanNode node, Wiring wiring) {
        super(node, wiring);
    }

    @Override
    public long advance(long watermark) {
        rankings.close(watermark, output);
        output.flush();
        return watermark;
    }

    @Override
    public long pendingUntil() {
        return rankings.lastEnd();
    }

    @Override
    public long nextDue() {
        return rankings.firstEnd();
    }
}
