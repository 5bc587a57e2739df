package io.cellbus.sql.physical;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import io.cellbus.api.stored.JoinNode;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.UnnestNode;
import io.cellbus.api.stored.ValuesNode;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.sql.algebra.Aggregations;
import io.cellbus.sql.algebra.Over;
import io.cellbus.sql.algebra.StreamScan;
import io.cellbus.sql.algebra.Unnest;
import io.cellbus.sql.algebra.Windowed;
import io.cellbus.sql.scalar.RexTranslator;
import io.cellbus.sql.scalar.Types;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Chooses the engine's operators for a query's algebra, and refuses what cannot run continuously. */
public final class PhysicalPlanner {
    private final RexTranslator translator = new RexTranslator(RexTranslator::input);
    private final IdentityHashMap<RelNode, Relation> planned = new IdentityHashMap<>();
    private final Draft draft;
    private final Sources sources;

    private PhysicalPlanner(boolean bounded) {
        this.draft = new Draft(bounded);
        this.sources = new Sources(draft);
    }

    /** Throws INVALID_ARGUMENT with the cause and the fix. */
    public static Plan plan(RelNode root, List<String> names, boolean bounded) {
        PhysicalPlanner planner = new PhysicalPlanner(bounded);
        return Assembly.of(planner.sources, planner.draft.settled(planner.plan(root)), names, bounded);
    }

    private Relation plan(RelNode node) {
        Relation relation = planned.get(node);
        if (relation == null) {
            relation = choose(node);
            planned.put(node, relation);
        }
        return relation;
    }

    private Relation choose(RelNode node) {
        return switch (node) {
            case StreamScan scan -> sources.scan(scan);
            case Values values -> values(values);
            case Project project -> project(project, plan(project.getInput()));
            case Filter filter -> filter(filter);
            case Unnest unnest -> unnest(plan(unnest.getInput()), unnest.node());
            case Union union ->
                new UnionSteps(draft)
                        .union(union.getInputs().stream().map(this::plan).toList(), typesOf(union));
            case Windowed window ->
                new WindowSteps(draft, sources).window(plan(window.getInput()), window.windowing(), window.place());
            case Aggregate aggregate ->
                new AggregateSteps(draft)
                        .aggregate(
                                plan(aggregate.getInput()),
                                aggregate.getGroupSet().asList(),
                                aggregate.getAggCallList().stream()
                                        .map(Aggregations::toPlan)
                                        .toList());
            case Join join ->
                new JoinSteps(draft)
                        .join(
                                plan(join.getLeft()),
                                plan(join.getRight()),
                                JoinNode.Kind.valueOf(join.getJoinType().name()),
                                translator.translate(join.getCondition()));
            case Sort sort -> sort(sort);
            case Over over -> new OverSteps(draft, sources).over(plan(over.getInput()), over.node(), over.place());
            default -> throw new IllegalArgumentException("No operator for " + node.getRelTypeName());
        };
    }

    private Relation values(Values values) {
        List<Term.Type> types = typesOf(values);
        ValuesNode.Builder node = ValuesNode.newBuilder();
        for (List<RexLiteral> tuple : values.getTuples()) {
            ValuesNode.Row.Builder row = node.addRowsBuilder();
            Streams.forEachPair(
                    tuple.stream(),
                    types.stream(),
                    (value, type) -> row.addValues(ExpressionTrees.of(Terms.cast(translator.translate(value), type))));
        }
        Facts facts = new Facts(
                types,
                Map.of(),
                node.getRowsCount() <= 1 ? List.of(Set.of()) : List.of(),
                false,
                Set.of(Facts.Origin.VALUES));
        return draft.add(PlanNode.newBuilder().setValues(node), List.of(), facts)
                .columns(types.size());
    }

    private Relation project(Project project, Relation input) {
        return draft.project(
                input, project.getProjects().stream().map(translator::translate).toList());
    }

    /** A bound on a ranking makes it a top-N. */
    private Relation filter(Filter filter) {
        List<Term> conditions = conditionsOf(filter);
        for (int column :
                conditions.stream().flatMapToInt(Terms::columns).distinct().toArray()) {
            Ranks ranks = conditions.stream()
                    .flatMap(condition -> Ranks.keptBy(condition, column).stream())
                    .reduce(Ranks.ALL, Ranks::and);
            Optional<Relation> top = ranks.hasEnd() ? top(filter.getInput(), column, ranks) : Optional.empty();
            if (top.isPresent()) {
                return draft.filter(
                        top.get(),
                        conditions.stream()
                                .filter(condition ->
                                        Ranks.keptBy(condition, column).isEmpty())
                                .toList());
            }
        }
        return draft.filter(plan(filter.getInput()), conditions);
    }

    /** The node's rows with those ranks, if the column is a ranking. */
    private Optional<Relation> top(RelNode node, int column, Ranks ranks) {
        return switch (node) {
            case Project project
            when project.getProjects().get(column) instanceof RexInputRef rank ->
                top(project.getInput(), rank.getIndex(), ranks).map(input -> project(project, input));
            case Filter filter ->
                top(filter.getInput(), column, ranks).map(input -> draft.filter(input, conditionsOf(filter)));
            case Over over
            when column == over.getInput().getRowType().getFieldCount() ->
                OverSteps.asTop(over.node()).map(top -> new TopSteps(draft).top(plan(over.getInput()), top, ranks));
            default -> Optional.empty();
        };
    }

    private List<Term> conditionsOf(Filter filter) {
        return Terms.conjuncts(translator.translate(filter.getCondition()));
    }

    private Relation unnest(Relation rows, UnnestNode node) {
        Relation input = rows.withClocks();
        Facts facts = input.facts();
        List<Set<Integer>> keys = node.getOrdinality()
                ? facts.keys().stream()
                        .map(key -> Set.copyOf(Sets.union(key, Set.of(input.width() + 1))))
                        .toList()
                : List.of();
        List<Term.Type> added =
                node.getOrdinality() ? List.of(Term.Type.JSON, Term.Type.INTEGER) : List.of(Term.Type.JSON);
        return draft.add(
                        PlanNode.newBuilder().setUnnest(node),
                        List.of(input),
                        facts.plus(added).withKeys(keys))
                .columnsAround(rows.width(), input.width());
    }

    private Relation sort(Sort sort) {
        List<SortKey> order = sort.getCollation().getFieldCollations().stream()
                .map(key -> SortKey.newBuilder()
                        .setColumn(key.getFieldIndex())
                        .setDescending(key.getDirection().isDescending())
                        .setNullsFirst(key.nullDirection == RelFieldCollation.NullDirection.FIRST)
                        .build())
                .toList();
        long skip = count(sort.offset, 0);
        return new TopSteps(draft)
                .sort(
                        plan(sort.getInput()),
                        order,
                        new Ranks(skip, LongMath.saturatedAdd(skip, count(sort.fetch, Long.MAX_VALUE))));
    }

    private static long count(@Nullable RexNode rows, long otherwise) {
        return rows instanceof RexLiteral literal ? Objects.requireNonNull(literal.getValueAs(Long.class)) : otherwise;
    }

    private static List<Term.Type> typesOf(RelNode node) {
        return node.getRowType().getFieldList().stream()
                .map(field -> Types.evaluatedAs(field.getType()))
                .toList();
    }
}
