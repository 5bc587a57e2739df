package io.cellbus.engine.join;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;

/** Makes the operator of a join. */
public final class Joins {
    private Joins() {}

    public static Operator of(PlanNode node, Wiring wiring) {
        return new Join(node, wiring);
    }
}
