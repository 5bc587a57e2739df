package io.cellbus.engine.flow;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.aggregate.Aggregates;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.join.Joins;
import io.cellbus.engine.over.Over;
import io.cellbus.engine.rank.Tops;
import io.cellbus.engine.row.Calc;
import io.cellbus.engine.row.Latest;
import io.cellbus.engine.row.Unnest;
import io.cellbus.engine.row.Values;
import io.cellbus.engine.window.Windows;

/** Makes the operator of each kind of node. */
final class Operators {
    private Operators() {}

    static Operator of(PlanNode node, Wiring wiring, boolean bounded) {
        return switch (node.getKindCase()) {
            case SCAN, UNION -> (input, batch) -> wiring.output().accept(batch);
            case VALUES -> new Values(node, wiring);
            case CALC -> Calc.of(node, wiring);
            case UNNEST -> new Unnest(node, wiring);
            case LATEST -> new Latest(node, wiring);
            case WINDOW -> Windows.of(node, wiring);
            case AGGREGATE -> Aggregates.of(node, wiring);
            case JOIN -> Joins.of(node, wiring);
            case TOP -> Tops.of(node, wiring);
            case OVER -> new Over(node, wiring, bounded);
            default -> throw Reason.INVALID_ARGUMENT.because("The plan has a node that this version does not know.");
        };
    }
}
