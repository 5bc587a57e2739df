package io.cellbus.sql.binding;

import com.google.common.collect.Lists;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.algebra.Over;
import io.cellbus.sql.algebra.Unnest;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Runs a correlated subquery for all outer rows at once. The outer columns that it reads, its parameters, become extra
 * columns of each of its steps, and the result is joined back on them. Calcite's decorrelator does the same, but knows
 * neither semi-joins nor UNNEST here, and copies the plan so far for each subquery.
 */
final class Decorrelation {
    private final Binder binder;
    private final Correlation correlation;
    private final SqlParserPos place;
    /** The outer row's columns. */
    private final List<Integer> parameters;

    Decorrelation(Correlation correlation, SqlParserPos place) {
        this.binder = correlation.scope().binder();
        this.correlation = correlation;
        this.place = place;
        this.parameters = correlation.used().asList();
    }

    /** Gives each outer row and then the subquery's one row, which comes from an aggregate with no keys. */
    RelNode attach(RelNode outer, RelNode row) {
        if (!correlation.isUsedIn(row)) {
            return binder.join(outer, row, binder.rex().makeLiteral(true), JoinRelType.LEFT);
        }
        if (row instanceof Aggregate aggregate) {
            return withTotals(outer, parameters, aggregate);
        }
        Project project = (Project) row;
        RelNode input = attach(outer, project.getInput());
        int width = width(outer);
        List<RexNode> values = columns(input, IntStream.range(0, width));
        for (RexNode value : project.getProjects()) {
            values.add(correlation.rewrite(value, i -> column(input, width + i), i -> column(input, i)));
        }
        return binder.project(input, values, outer.getRowType().getFieldNames());
    }

    /** Gives the step's columns and then the parameters. */
    private RelNode lift(RelNode rel) {
        if (!correlation.isUsedIn(rel)) {
            return binder.join(rel, domain(), binder.rex().makeLiteral(true), JoinRelType.INNER);
        }
        return switch (rel) {
            case Filter filter -> {
                RelNode input = equated(filter).orElseGet(() -> lift(filter.getInput()));
                yield LogicalFilter.create(input, over(input, filter.getCondition()));
            }
            case Project project -> {
                RelNode input = lift(project.getInput());
                List<RexNode> values =
                        new ArrayList<>(Lists.transform(project.getProjects(), value -> over(input, value)));
                values.addAll(columns(input, parametersOf(input)));
                yield binder.project(input, values, project.getRowType().getFieldNames());
            }
            case Aggregate aggregate
            when aggregate.getGroupCount() == 0 -> {
                List<Integer> all =
                        IntStream.range(0, parameters.size()).boxed().toList();
                yield parametersLast(withTotals(domain(), all, aggregate), 0, width(aggregate));
            }
            case Aggregate aggregate -> parametersLast(grouped(aggregate), aggregate.getGroupCount(), width(aggregate));
            case Union union ->
                LogicalUnion.create(union.getInputs().stream().map(this::lift).toList(), true);
            case Unnest unnest ->
                parametersLast(
                        unnest.copy(unnest.getTraitSet(), List.of(lift(unnest.getInput()))),
                        width(unnest.getInput()),
                        width(unnest));
            case Over over -> {
                RelNode input = lift(over.getInput());
                yield parametersLast(
                        partitioned(input, over.node().toBuilder(), over.added()), width(over.getInput()), width(over));
            }
            case Sort sort -> firstRows(sort);
            case Join join when !join.getJoinType().generatesNullsOnLeft() -> joined(join);
            default ->
                throw Refusal.at(
                        place,
                        "A subquery that reads the outer row cannot do so under TUMBLE, HOP, SESSION, or a RIGHT or FULL join.");
        };
    }

    /** Every value that the parameters take. */
    private RelNode domain() {
        ImmutableBitSet used = correlation.used();
        return LogicalAggregate.create(correlation.scope().rowsWith(used.length()), List.of(), used, null, List.of());
    }

    /** Spares the domain, if the filter sets each parameter equal to a value of its own rows. */
    private Optional<RelNode> equated(Filter filter) {
        RelNode input = filter.getInput();
        Map<Integer, RexNode> equals = new TreeMap<>();
        for (RexNode term : RelOptUtil.conjunctions(filter.getCondition())) {
            if (term instanceof RexCall call && call.getKind() == SqlKind.EQUALS) {
                for (List<RexNode> pair :
                        List.of(call.getOperands(), call.getOperands().reversed())) {
                    if (!RexUtil.containsCorrelation(pair.getLast()) && !Calls.isConstant(pair.getLast())) {
                        correlation.column(pair.getFirst()).ifPresent(column -> equals.put(column, pair.getLast()));
                    }
                }
            }
        }
        if (equals.size() < parameters.size() || correlation.isUsedIn(input)) {
            return Optional.empty();
        }
        List<RexNode> values = columns(input, IntStream.range(0, width(input)));
        values.addAll(equals.values());
        return Optional.of(binder.project(input, values, input.getRowType().getFieldNames()));
    }

    /** Gives the keys, the parameters and the calls. */
    private RelNode grouped(Aggregate aggregate) {
        RelNode input = lift(aggregate.getInput());
        ImmutableBitSet keys = aggregate
                .getGroupSet()
                .union(ImmutableBitSet.of(parametersOf(input).toArray()));
        return LogicalAggregate.create(input, List.of(), keys, null, aggregate.getAggCallList());
    }

    /** Gives each row and then the calls, even if its parameters select nothing. */
    private RelNode withTotals(RelNode rows, List<Integer> keys, Aggregate aggregate) {
        RelNode totals = grouped(aggregate);
        RelNode joined = binder.join(rows, totals, agree(rows, keys, totals, 0), JoinRelType.LEFT);
        List<RexNode> values = columns(joined, IntStream.range(0, width(rows)));
        RexNode zero = binder.rex().makeExactLiteral(BigDecimal.ZERO);
        for (AggregateCall call : aggregate.getAggCallList()) {
            RexNode total = column(joined, values.size() + keys.size());
            values.add(
                    call.getType().isNullable()
                            ? total
                            : binder.calls().of(Term.Function.COALESCE, place, total, zero));
        }
        return binder.project(joined, values, rows.getRowType().getFieldNames());
    }

    private RelNode joined(Join join) {
        RelNode left = lift(join.getLeft());
        boolean both = correlation.isUsedIn(join.getRight());
        RelNode right = both ? lift(join.getRight()) : join.getRight();
        int split = width(join.getLeft());
        List<RexNode> terms = new ArrayList<>();
        terms.add(correlation.rewrite(
                join.getCondition(),
                i -> i < split ? column(left, i) : RexUtil.shift(column(right, i - split), width(left)),
                i -> parameter(left, i)));
        if (both) {
            terms.add(agree(left, parametersOf(left).boxed().toList(), right, width(join.getRight())));
        }
        RexNode condition = RexUtil.composeConjunction(binder.rex(), terms);
        return parametersLast(binder.join(left, right, condition, join.getJoinType()), split, width(join));
    }

    /** LIMIT holds for each value of the parameters. */
    private RelNode firstRows(Sort sort) {
        RelNode input = lift(sort.getInput());
        if (sort.offset == null && sort.fetch == null) {
            return input;
        }
        OverNode.Builder node = OverNode.newBuilder()
                .addCalls(OverCalls.rowByRow(OverNode.Call.newBuilder(), OverNode.Call.Function.ROW_NUMBER));
        for (RelFieldCollation key : sort.getCollation().getFieldCollations()) {
            node.addOrderBuilder()
                    .setColumn(key.getFieldIndex())
                    .setDescending(key.direction.isDescending())
                    .setNullsFirst(key.nullDirection == RelFieldCollation.NullDirection.FIRST);
        }
        RelDataType added = binder.types()
                .builder()
                .add("row_number", binder.types().of(Term.Type.INTEGER))
                .build();
        RelNode numbered = partitioned(input, node, added);
        RexNode number = column(numbered, width(input));
        BigDecimal skipped = sort.offset == null ? BigDecimal.ZERO : count(sort.offset);
        List<RexNode> bounds = new ArrayList<>();
        if (sort.offset != null) {
            bounds.add(binder.calls().of(Term.Function.GREATER, place, number, sort.offset));
        }
        if (sort.fetch != null) {
            RexNode last = binder.rex().makeBigintLiteral(skipped.add(count(sort.fetch)));
            bounds.add(binder.calls().of(Term.Function.LESS_OR_EQUAL, place, number, last));
        }
        RelNode kept = LogicalFilter.create(numbered, RexUtil.composeConjunction(binder.rex(), bounds));
        return parametersLast(kept, width(sort), width(sort));
    }

    private RelNode partitioned(RelNode lifted, OverNode.Builder node, RelDataType added) {
        parametersOf(lifted).forEach(node::addPartition);
        return new Over(lifted, node.build(), added, place);
    }

    /** That the left row's keys equal the right one's parameters, which begin at a column. */
    private RexNode agree(RelNode left, List<Integer> keys, RelNode right, int start) {
        List<RexNode> terms = new ArrayList<>();
        for (int key : keys) {
            RexNode parameter = RexUtil.shift(column(right, start + terms.size()), width(left));
            terms.add(Conditions.notDistinct(binder, List.of(column(left, key), parameter)));
        }
        return RexUtil.composeConjunction(binder.rex(), terms);
    }

    /** Moves the parameters from their start to the end of so many other columns, and drops any beyond. */
    private RelNode parametersLast(RelNode rel, int start, int width) {
        int end = start + parameters.size();
        IntStream others = IntStream.concat(IntStream.range(0, start), IntStream.range(end, width + parameters.size()));
        return binder.project(rel, columns(rel, IntStream.concat(others, IntStream.range(start, end))), List.of());
    }

    private RexNode over(RelNode lifted, RexNode value) {
        return correlation.rewrite(value, i -> column(lifted, i), i -> parameter(lifted, i));
    }

    private RexNode parameter(RelNode lifted, int outerColumn) {
        return column(lifted, width(lifted) - parameters.size() + parameters.indexOf(outerColumn));
    }

    private IntStream parametersOf(RelNode lifted) {
        return IntStream.range(width(lifted) - parameters.size(), width(lifted));
    }

    private static BigDecimal count(RexNode literal) {
        return Objects.requireNonNull(((RexLiteral) literal).getValueAs(BigDecimal.class));
    }

    private static List<RexNode> columns(RelNode rel, IntStream indexes) {
        return indexes.mapToObj(index -> column(rel, index)).collect(Collectors.toCollection(ArrayList::new));
    }

    private static RexNode column(RelNode rel, int index) {
        return RexInputRef.of(index, rel.getRowType());
    }

    private static int width(RelNode rel) {
        return rel.getRowType().getFieldCount();
    }
}
