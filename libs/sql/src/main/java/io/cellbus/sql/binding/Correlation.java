package io.cellbus.sql.binding;

import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.function.IntFunction;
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
    private final IdentityHashMap<RelNode, Boolean> usedIn = new IdentityHashMap<>();

    Correlation(Scope scope) {
        RelNode rel = scope.rel();
        this.scope = scope;
        this.id = rel.getCluster().createCorrel();
        this.row = scope.binder().rex().makeCorrel(rel.getRowType(), id);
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

    /** Replaces the subquery's own columns, and those of the outer row, each by its index. */
    RexNode rewrite(RexNode value, IntFunction<RexNode> inner, IntFunction<RexNode> outer) {
        return value.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return inner.apply(column.getIndex());
            }

            @Override
            public RexNode visitFieldAccess(RexFieldAccess field) {
                return column(field).map(outer::apply).orElse(field);
            }
        });
    }

    /** The index of the outer row's column, if the value is one. */
    Optional<Integer> column(RexNode value) {
        return value instanceof RexFieldAccess field && field.getReferenceExpr().equals(row)
                ? Optional.of(field.getField().getIndex())
                : Optional.empty();
    }

    boolean isUsedIn(RelNode rel) {
        Boolean known = usedIn.get(rel);
        if (known == null) {
            RelOptUtil.VariableUsedVisitor visitor = new RelOptUtil.VariableUsedVisitor(null);
            rel.accept(visitor);
            known = visitor.variables.contains(id) || rel.getInputs().stream().anyMatch(this::isUsedIn);
            usedIn.put(rel, known);
        }
        return known;
    }
}
