package io.cellbus.sql.logical;

import io.cellbus.sql.binding.Conditions;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.rules.JoinCommuteRule;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Leaves only the forms that the engine has: no right joins, and = as itself again. */
final class Finishing extends RexShuttle {
    private final IdentityHashMap<RelNode, RelNode> finished = new IdentityHashMap<>();

    private final RexBuilder builder;

    Finishing(RexBuilder builder) {
        this.builder = builder;
    }

    RelNode finish(RelNode rel) {
        RelNode result = finished.get(rel);
        if (result == null) {
            List<RelNode> inputs = rel.getInputs().stream().map(this::finish).toList();
            result = (inputs.isEmpty() ? rel : rel.copy(rel.getTraitSet(), inputs)).accept(this);
            if (result instanceof Join join && join.getJoinType() == JoinRelType.RIGHT) {
                result = Objects.requireNonNull(
                        JoinCommuteRule.swap(join, true, Optimizer.BUILDERS.create(rel.getCluster(), null)));
            }
            finished.put(rel, result);
        }
        return result;
    }

    @Override
    public RexNode visitCall(RexCall call) {
        RexCall visited = (RexCall) super.visitCall(call);
        return call.getOperator().equals(Conditions.MIXED_EQUALS)
                ? builder.makeCall(call.getType(), SqlStdOperatorTable.EQUALS, visited.getOperands())
                : visited;
    }
}
