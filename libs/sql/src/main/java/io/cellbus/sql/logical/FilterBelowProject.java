package io.cellbus.sql.logical;

import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.syntax.SqlLimits;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.rules.FilterProjectTransposeRule;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/** Calcite's rule, held back where writing a column out in the condition would change what the evaluator does. */
final class FilterBelowProject extends FilterProjectTransposeRule {
    private static final int SHALLOW = SqlLimits.DEPTH / 2 - 1;

    FilterBelowProject() {
        super(FilterProjectTransposeRule.Config.DEFAULT
                .withRelBuilderFactory(Optimizer.BUILDERS)
                .as(FilterProjectTransposeRule.Config.class));
    }

    /** The evaluator refuses a constant that does not suit its place, where a column would give NULL. */
    @Override
    public boolean matches(RelOptRuleCall call) {
        RexNode condition = call.<Filter>rel(0).getCondition();
        List<RexNode> values = call.<Project>rel(1).getProjects();
        return isWithin(condition, SHALLOW)
                && RelOptUtil.InputFinder.bits(condition).toList().stream()
                        .map(values::get)
                        .allMatch(value -> !Calls.isConstant(value) && isWithin(value, SHALLOW));
    }

    private static boolean isWithin(RexNode value, int depth) {
        return !(value instanceof RexCall call)
                || (depth > 0 && call.getOperands().stream().allMatch(operand -> isWithin(operand, depth - 1)));
    }
}
