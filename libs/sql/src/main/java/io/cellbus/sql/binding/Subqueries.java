package io.cellbus.sql.binding;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.algebra.Aggregations;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Joins subqueries to the rows of the query that has them.  */
final class Subqueries {
    private final Scope scope;
    private final Binder binder;
    private final SqlParserPos place;
    private final Correlation correlation;
    private final Relation query;

    private Subqueries(SqlNode subquery, Expressions expressions) {
        this.scope = expressions.scope();
        this.binder = scope.binder();
        this.place = subquery.getParserPosition();
        binder.allowance().spendJoin(place);
        this.correlation = new Correlation(scope);
        this.query = Queries.bind(subquery, scope.surroundings().within(correlation));
    }

    static boolean isOne(SqlCall call) {
        return Queries.isQuery(call) || call.getKind() == SqlKind.EXISTS || isIn(call);
    }

    static boolean isIn(SqlCall call) {
        return (call.getKind() == SqlKind.IN || call.getKind() == SqlKind.NOT_IN) && Queries.isQuery(call.operand(1));
    }

    static Value value(SqlCall call, Expressions expressions) {
        if (isIn(call)) {
            RexNode in = in(call, expressions);
            Calls calls = expressions.scope().binder().calls();
            return Value.of(call.getKind() == SqlKind.IN ? in : calls.of(Function.NOT, call.getParserPosition(), in));
        }
        if (call.getKind() == SqlKind.EXISTS) {
            Subqueries subquery = new Subqueries(call.operand(0), expressions);
            return Value.of(subquery.exists(subquery.query.rel()));
        }
        return new Subqueries(call, expressions).scalar();
    }

    /**
     * Takes a term of WHERE. One that is [NOT] EXISTS or IN becomes a semi-join if it can. Gives what is left to test.
     */
    static RexNode filter(SqlNode term, Expressions expressions) {
        if (term instanceof SqlCall in && in.getKind() == SqlKind.IN && isIn(in)) {
            List<SqlNode> written = in.operand(0) instanceof SqlCall row && row.getKind() == SqlKind.ROW
                    ? row.getOperandList()
                    : List.of(in.<SqlNode>operand(0));
            List<RexNode> sought =
                    written.stream().map(each -> expressions.bind(each).rex()).toList();
            Subqueries subquery = new Subqueries(in.operand(1), expressions);
            return subquery.keep(subquery.equalTo(sought), true);
        }
        boolean negated = term.getKind() == SqlKind.NOT;
        if ((negated ? ((SqlCall) term).operand(0) : term) instanceof SqlCall exists
                && exists.getKind() == SqlKind.EXISTS) {
            Subqueries subquery = new Subqueries(exists.operand(0), expressions);
            return subquery.keep(subquery.query.rel(), !negated);
        }
        return expressions.bindNormalized(term).rex();
    }

    /** Whether a normalized expression has one. */
    static boolean occurIn(SqlNode node) {
        return node instanceof SqlCall call
                && (isOne(call) || call.getOperandList().stream().anyMatch(Subqueries::occurIn));
    }

    /** With no match, a NULL on either side makes it NULL, unless the subquery is empty. */
    private static RexNode in(SqlCall call, Expressions expressions) {
        RexNode sought = expressions.bind(call.operand(0)).rex();
        Subqueries matching = new Subqueries(call.operand(1), expressions);
        RexNode found = matching.exists(matching.equalTo(List.of(sought)));

        Subqueries all = new Subqueries(call.operand(1), expressions);
        int first = all.attach(all.aggregate(all.query.rel(), count(), count().addArguments(0)));
        RexNode rows = all.scope.reference(first);
        RexNode values = all.scope.reference(first + 1);
        RexNode doubtful = all.call(
                Function.OR,
                all.call(Function.LESS, values, rows),
                all.call(Function.AND, all.isPositive(rows), all.call(Function.IS_NULL, sought)));
        RexBuilder rex = all.binder.rex();
        RexNode unknown = rex.makeNullLiteral(all.binder.types().of(Term.Type.BOOLEAN));
        return all.call(Function.CASE, found, rex.makeLiteral(true), doubtful, unknown, rex.makeLiteral(false));
    }

    private Value scalar() {
        requireWidth(1);
        Value value = query.columns().getFirst().in(query.rel().getRowType());
        RelNode rows = query.rel();
        if (!hasOneRow(rows)) {
            rows = aggregate(
                    rows,
                    AggregateCall.newBuilder()
                            .setFunction(AggregateCall.Function.SINGLE_VALUE)
                            .addArguments(0)
                            .setType(value.type()));
        }
        return new Value(scope.reference(attach(rows)), value.shape(), Value.Role.NONE);
    }

    private static boolean hasOneRow(RelNode rel) {
        return rel instanceof Project project
                ? hasOneRow(project.getInput())
                : rel instanceof Aggregate aggregate && aggregate.getGroupCount() == 0;
    }

    private void requireWidth(int width) {
        if (query.width() != width) {
            String wanted = width == 1 ? "one column" : width + " columns";
            throw Refusal.at(place, "This subquery must give " + wanted + ", but it gives " + query.width() + ".");
        }
    }

    /** The subquery's rows that equal these values of the outer row. */
    private RelNode equalTo(List<RexNode> sought) {
        requireWidth(sought.size());
        RelNode rows = query.rel();
        List<? extends RexNode> members = binder.rex().identityProjects(rows.getRowType());
        if (rows instanceof Project project && project.getProjects().stream().noneMatch(Calls::isConstant)) {
            members = project.getProjects();
            rows = project.getInput();
        }
        List<RexNode> terms = new ArrayList<>();
        if (rows instanceof Filter filter) {
            terms.add(filter.getCondition());
            rows = filter.getInput();
        }
        for (int i = 0; i < sought.size(); i++) {
            terms.add(Conditions.of(
                    binder, call(Function.EQUAL, correlation.reach(sought.get(i)), members.get(i)), place));
        }
        return LogicalFilter.create(rows, RexUtil.composeConjunction(binder.rex(), terms));
    }

    private RexNode keep(RelNode matches, boolean matched) {
        RelNode rows = matches instanceof Project project ? project.getInput() : matches;
        List<RexNode> terms = new ArrayList<>();
        for (; rows instanceof Filter filter; rows = filter.getInput()) {
            terms.add(filter.getCondition());
        }
        if (correlation.isUsedIn(rows)) {
            return matched ? exists(matches) : call(Function.NOT, exists(matches));
        }
        RelNode outer = scope.rel();
        RelDataType inner = rows.getRowType();
        RexNode condition = correlation.rewrite(
                RexUtil.composeConjunction(binder.rex(), terms),
                i -> RexUtil.shift(RexInputRef.of(i, inner), scope.width()),
                i -> RexInputRef.of(i, outer.getRowType()));
        scope.become(binder.join(outer, rows, condition, matched ? JoinRelType.SEMI : JoinRelType.ANTI));
        return binder.rex().makeLiteral(true);
    }

    private RexNode exists(RelNode rows) {
        return isPositive(scope.reference(attach(aggregate(rows, count()))));
    }

    /** Adds the columns of a query that has one row, and gives the index of the first. */
    private int attach(RelNode row) {
        RelNode outer = scope.rel();
        scope.attach(new Decorrelation(correlation, place).attach(outer, row));
        Allowance.requireFewSteps(scope.rel(), place);
        return outer.getRowType().getFieldCount();
    }

    private RelNode aggregate(RelNode rows, AggregateCall.Builder... calls) {
        return LogicalAggregate.create(
                rows,
                List.of(),
                ImmutableBitSet.of(),
                null,
                Arrays.stream(calls)
                        .map(call -> Aggregations.toCalcite(call.build(), binder.types()))
                        .toList());
    }

    static AggregateCall.Builder count() {
        return AggregateCall.newBuilder()
                .setFunction(AggregateCall.Function.COUNT)
                .setType(Term.Type.INTEGER);
    }

    private RexNode isPositive(RexNode count) {
        return call(Function.GREATER, count, binder.rex().makeExactLiteral(BigDecimal.ZERO));
    }

    private RexNode call(Function function, RexNode... operands) {
        return binder.calls().of(function, place, operands);
    }
}
