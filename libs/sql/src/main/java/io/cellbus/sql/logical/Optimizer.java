package io.cellbus.sql.logical;

import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;

/** Moves each filter as near to its stream as it can go. */
final class Optimizer {
    /** They do not merge projections, which could nest an expression deeper than the evaluator allows. */
    static final RelBuilderFactory BUILDERS = RelBuilder.proto(
            RelBuilder.Config.DEFAULT.withBloat(-1).withSimplifyLimit(false).withSimplifyValues(false));

    private Optimizer() {}

    static RelNode optimize(RelNode root) {
        List<RelOptRule> rules = List.of(
                rule(CoreRules.FILTER_MERGE),
                rule(CoreRules.FILTER_INTO_JOIN),
                rule(CoreRules.JOIN_CONDITION_PUSH),
                rule(CoreRules.FILTER_AGGREGATE_TRANSPOSE),
                rule(CoreRules.FILTER_SET_OP_TRANSPOSE),
                new FilterBelowProject(),
                new FilterBelowWidening());
        HepPlanner planner = new HepPlanner(HepProgram.builder().addRuleCollection(rules).build());
        planner.setRoot(root);
        return new Finishing(root.getCluster().getRexBuilder()).finish(planner.findBestExp());
    }

    private static RelOptRule rule(RelRule<?> rule) {
        return rule.config.withRelBuilderFactory(BUILDERS).toRule();
    }
}
