package io.cellbus.engine.rank;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.TopNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;

/** Makes the operator that keeps the first rows of each partition. */
public final class Tops {
    private Tops() {}

    public static Operator of(PlanNode node, Wiring wiring) {
        TopNode top = node.getTop();
        if (top.getArrival()) {
            return new FirstToArrive(node, wiring);
        }
        if (top.hasEventTime()) {
            return new FirstInTime(node, wiring);
        }
        return top.getClosing().hasWindowEnd() || top.getClosing().getAtEnd()
                ? new ClosingTop(node, wiring)
                : new UpdatingTop(node, wiring);
    }
}
