package io.cellbus.sql.logical;

import io.cellbus.sql.algebra.Widening;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;

/** Filters rows before they are put in windows, unnested or numbered, by the terms for which that is the same. */
final class FilterBelowWidening extends RelRule<RelRule.Config> {
    FilterBelowWidening() {
        super(CoreRules.FILTER_MERGE
                .config
                .withRelBuilderFactory(Optimizer.BUILDERS)
                .withDescription("FilterBelowWidening")
                .withOperandSupplier(filter -> filter.operand(Filter.class)
                        .oneInput(input -> input.operand(Widening.class).anyInputs())));
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
        Widening widening = call.rel(1);
        List<RexNode> below = new ArrayList<>();
        List<RexNode> above = new ArrayList<>();
        RelOptUtil.splitFilters(widening.filterable(), call.<Filter>rel(0).getCondition(), below, above);
        if (!below.isEmpty()) {
            RelBuilder builder = call.builder();
            RelNode input = builder.push(widening.getInput()).filter(below).build();
            call.transformTo(builder.push(widening.copy(widening.getTraitSet(), List.of(input)))
                    .filter(above)
                    .build());
        }
    }
}
