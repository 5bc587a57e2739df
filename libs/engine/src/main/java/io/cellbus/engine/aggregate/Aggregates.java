package io.cellbus.engine.aggregate;

import io.cellbus.api.stored.AggregateNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.window.SessionOperator;

/** Makes the operators of aggregate nodes. */
public final class Aggregates {
    private Aggregates() {}

    public static Operator of(PlanNode node, Wiring wiring) {
        AggregateNode aggregate = node.getAggregate();
        if (aggregate.getWindowing().getKind() == Windowing.Kind.SESSION) {
            return new SessionOperator<>(
                    aggregate.getWindowing(), aggregate.getKeysList(), new SessionCells(node, wiring), wiring);
        }
        if (aggregate.hasWindowing()) {
            return new SlicedAggregate(node, wiring);
        }
        return aggregate.getClosing().hasWindowEnd() || aggregate.getClosing().getAtEnd()
                ? new ClosingAggregate(node, wiring)
                : new UpdatingAggregate(node, wiring);
    }

    static int[] keysOf(PlanNode node) {
        return node.getAggregate().getKeysList().stream()
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
