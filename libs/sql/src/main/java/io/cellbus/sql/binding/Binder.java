package io.cellbus.sql.binding;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Turns a query's syntax into Calcite's relational algebra. Calcite's own converter would type and cast scalar calls by
 * its rules and not the evaluator's, and it knows neither fields of JSON nor columns that * leaves out.
 */
public final class Binder {
    /** The names are unique. */
    public record Bound(RelNode root, List<String> names) {}

    private final RelOptCluster cluster;
    private final Function<String, @Nullable StreamSource> streams;
    private final Types types;
    private final Calls calls;
    private final Allowance allowance = new Allowance();
    private final Set<SqlWithItem> boundViews = Sets.newIdentityHashSet();
    private SqlParserPos place = Refusal.START;

    public Binder(RelOptCluster cluster, Function<String, @Nullable StreamSource> streams) {
        this.cluster = cluster;
        this.streams = streams;
        this.types = (Types) cluster.getTypeFactory();
        this.calls = new Calls(types);
    }

    public Bound bind(SqlNode query) {
        Relation result = Queries.bind(query, new Surroundings(this, null, null));
        Allowance.requireFewSteps(result.rel(), Refusal.START);
        return new Bound(result.rel(), Names.unique(Lists.transform(result.columns(), NamedColumn::name)));
    }

    RelOptCluster cluster() {
        return cluster;
    }

    RexBuilder rex() {
        return cluster.getRexBuilder();
    }

    Types types() {
        return types;
    }

    Calls calls() {
        return calls;
    }

    Allowance allowance() {
        return allowance;
    }

    Set<SqlWithItem> boundViews() {
        return boundViews;
    }

    @Nullable
    StreamSource stream(String name) {
        return streams.apply(name);
    }

    /** Counts a SELECT, a stream or a window. */
    void enter(SqlNode relation) {
        place = relation.getParserPosition();
        allowance.spendRelation(place);
    }

    /** What FROM gives when it is left out. */
    Relation oneRow() {
        return new Relation(LogicalValues.createOneRow(cluster), List.of());
    }

    /** Values past the last name get one from Calcite. */
    RelNode project(RelNode input, List<RexNode> values, List<String> names) {
        List<@Nullable String> padded = new ArrayList<>(names);
        padded.addAll(Collections.nCopies(values.size() - names.size(), null));
        return counted(LogicalProject.create(input, List.of(), values, padded, Set.of()));
    }

    RelNode join(RelNode left, RelNode right, RexNode condition, JoinRelType type) {
        return counted(LogicalJoin.create(left, right, List.of(), condition, Set.of(), type));
    }

    RelNode distinct(RelNode input) {
        ImmutableBitSet all = ImmutableBitSet.range(input.getRowType().getFieldCount());
        return LogicalAggregate.create(input, List.of(), all, null, List.of());
    }

    <T extends RelNode> T counted(T rel) {
        allowance.spendColumns(rel.getRowType().getFieldCount(), place);
        return rel;
    }
}
