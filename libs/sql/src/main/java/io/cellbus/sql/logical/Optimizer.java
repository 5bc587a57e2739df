package io.cellbus.sql.logical;

import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;

/** Moves each filter as near to its stream as it can go. */
final class Optimizer {
    /**
     * They leave expressions alone. Calcite simplifies by rules that are not the evaluator's, and merged projections
     * could nest deeper than it allows.
     */
    static final RelBuilderFactory BUILDERS = RelBuilder.proto(RelBuilder.Config.DEFAULT
            .withSimplify(false)
            .withSimplifyValues(false)
            .withBloat(-1));

    private static final int COPIED_CHARS = 1000;

    private Optimizer() {}

    static RelNode optimize(RelNode root) {
        List<RelOptRule> rules = List.of(
                rule(CoreRules.FILTER_MERGE),
                rule(CoreRules.FILTER_INTO_JOIN),
                rule(CoreRules.JOIN_CONDITION_PUSH),
                rule(CoreRules.FILTER_AGGREGATE_TRANSPOSE),
                filterBelowUnion(),
                new FilterBelowProject(),
                new FilterBelowWidening());
        HepPlanner planner =
                new HepPlanner(HepProgram.builder().addRuleCollection(rules).build());
        planner.setRoot(root);
        return new Finishing(root.getCluster().getRexBuilder()).finish(planner.findBestExp());
    }

    /** Each input gets a copy of the condition, so a large one stays where it is. */
    private static RelOptRule filterBelowUnion() {
        return CoreRules.FILTER_SET_OP_TRANSPOSE
                .config
                .withRelBuilderFactory(BUILDERS)
                .withOperandSupplier(top -> top.operand(Filter.class)
                        .predicate(filter -> filter.getCondition().toString().length() <= COPIED_CHARS)
                        .oneInput(input -> input.operand(Union.class).anyInputs()))
                .toRule();
    }

    private static RelOptRule rule(RelRule<?> rule) {
        return rule.config.withRelBuilderFactory(BUILDERS).toRule();
    }
}
