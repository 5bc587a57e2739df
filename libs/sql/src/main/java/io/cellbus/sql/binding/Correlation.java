package io.cellbus.sql.binding;

import java.util.BitSet;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.ImmutableBitSet;

/** The row of a query as one of its subqueries sees it. */
final class Correlation {
    private final Scope scope;
    private final CorrelationId id;
    private final RexNode row;
    private final BitSet used = new BitSet();

    Correlation(Scope scope) {
        RelNode rel = scope.rel();
        this.scope = scope;
        this.id = rel.getCluster().createCorrel();
        this.row = scope.binder().rex().makeCorrel(rel.getRowType(), id);
    }

    CorrelationId id() {
        return id;
    }

    Scope scope() {
        return scope;
    }

    ImmutableBitSet used() {
        return ImmutableBitSet.fromBitSet(used);
    }

    /** Takes an expression that the outer scope has bound. */
    RexNode reach(RexNode outer) {
        return scope.settle(outer).accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                used.set(column.getIndex());
                return scope.binder().rex().makeFieldAccess(row, column.getIndex());
            }
        });
    }

    /** Makes a condition of the subquery into one over the outer row followed by the subquery's. */
    RexNode joined(RexNode condition) {
        return condition.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return new RexInputRef(row.getType().getFieldCount() + column.getIndex(), column.getType());
            }

            @Override
            public RexNode visitFieldAccess(RexFieldAccess field) {
                return field.getReferenceExpr().equals(row)
                        ? new RexInputRef(field.getField().getIndex(), field.getType())
                        : field;
            }
        });
    }

    boolean isUsedIn(RelNode rel) {
        return RelOptUtil.getVariablesUsed(rel).contains(id);
    }
}
