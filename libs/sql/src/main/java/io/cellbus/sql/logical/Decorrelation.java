package io.cellbus.sql.logical;

import com.google.common.collect.Sets;
import io.cellbus.sql.syntax.Refusal;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.tools.RuleSets;

/** Has Calcite turn correlated subqueries into joins. */
final class Decorrelation {
    private static final String CANNOT = "A correlated subquery of this form is not supported. Write it as a join.";

    private Decorrelation() {}

    static RelNode apply(RelNode root, SqlParserPos place) {
        RelNode joined;
        try {
            joined = RelDecorrelator.decorrelateQuery(
                    root, Optimizer.BUILDERS.create(root.getCluster(), null), RuleSets.ofList());
        } catch (RuntimeException | AssertionError e) {
            throw Refusal.causedBy(e, place, CANNOT);
        }
        if (isCorrelated(joined, Sets.newIdentityHashSet())) {
            throw Refusal.at(place, CANNOT);
        }
        return joined;
    }

    private static boolean isCorrelated(RelNode rel, Set<RelNode> seen) {
        if (!seen.add(rel)) {
            return false;
        }
        RelOptUtil.VariableUsedVisitor variables = new RelOptUtil.VariableUsedVisitor(null);
        rel.accept(variables);
        return rel instanceof Correlate
                || !variables.variables.isEmpty()
                || rel.getInputs().stream().anyMatch(input -> isCorrelated(input, seen));
    }
}
