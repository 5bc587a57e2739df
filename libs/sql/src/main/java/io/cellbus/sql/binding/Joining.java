package io.cellbus.sql.binding;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Binds a join of two parts of FROM. */
final class Joining {
    private final SqlJoin join;
    private final Surroundings surroundings;
    private final Binder binder;
    private final SqlParserPos place;
    private final JoinRelType type;

    private Joining(SqlJoin join, Surroundings surroundings) {
        this.join = join;
        this.surroundings = surroundings;
        this.binder = surroundings.binder();
        this.place = join.getJoinTypeNode().getParserPosition();
        this.type = switch (join.getJoinType()) {
            case INNER, CROSS, COMMA -> JoinRelType.INNER;
            case LEFT -> JoinRelType.LEFT;
            case RIGHT -> JoinRelType.RIGHT;
            case FULL -> JoinRelType.FULL;
            default ->
                throw Refusal.at(place, join.getJoinType().name().replace('_', ' ') + " joins are not supported.");
        };
    }

    static Relation bind(SqlJoin join, Surroundings surroundings) {
        Joining joining = new Joining(join, surroundings);
        surroundings.binder().allowance().spendJoin(joining.place);
        Relation left = Sources.bind(join.getLeft(), surroundings);
        return Unnesting.isOne(join.getRight())
                ? joining.unnest(left)
                : joining.join(left, Sources.bind(join.getRight(), surroundings));
    }

    private Relation unnest(Relation left) {
        SqlNode on = join.getCondition();
        boolean always = on == null || (on instanceof SqlLiteral literal && Boolean.TRUE.equals(literal.getValue()));
        if (join.isNatural()
                || on instanceof SqlNodeList
                || type.generatesNullsOnLeft()
                || (type.isOuterJoin() && !always)) {
            throw Refusal.at(place, "UNNEST follows a comma, CROSS JOIN, JOIN, or LEFT JOIN with ON TRUE.");
        }
        Relation rows = Unnesting.bind(left, join.getRight(), type.isOuterJoin(), surroundings);
        return on == null || always
                ? rows
                : new Relation(LogicalFilter.create(rows.rel(), on(rows, on)), rows.columns());
    }

    private Relation join(Relation left, Relation right) {
        requireOwnNames(left, right);
        List<NamedColumn> shifted = right.columns().stream()
                .map(column -> column.at(left.width() + column.index()))
                .toList();
        RexNode always = binder.rex().makeLiteral(true);
        Relation pairs = new Relation(
                binder.join(left.rel(), right.rel(), always, JoinRelType.INNER),
                ImmutableList.copyOf(Iterables.concat(left.columns(), shifted)));
        SqlNode condition = join.getCondition();
        boolean crossed = join.getJoinType() == JoinType.CROSS || join.getJoinType() == JoinType.COMMA;
        if ((condition == null) != (crossed || join.isNatural())) {
            throw Refusal.at(
                    place,
                    condition == null
                            ? "This join needs ON or USING. For every pair of rows, write CROSS JOIN."
                            : "A CROSS or NATURAL join takes no condition.");
        }
        if (join.isNatural()) {
            return using(sharedNames(left, right), left, new Relation(right.rel(), shifted), pairs);
        }
        if (condition instanceof SqlNodeList names) {
            return using(names, left, new Relation(right.rel(), shifted), pairs);
        }
        return condition == null
                ? pairs
                : new Relation(binder.join(left.rel(), right.rel(), on(pairs, condition), type), pairs.columns());
    }

    private RexNode on(Relation pairs, SqlNode written) {
        Scope scope = new Scope(pairs, surroundings);
        RexNode condition = Conditions.bind(new Expressions(scope, "ON"), written);
        if (scope.width() != pairs.width()) {
            throw Refusal.at(
                    written.getParserPosition(), "A subquery is not supported in ON. Put it in WHERE or FROM.");
        }
        return condition;
    }

    /** Each pair of columns becomes one, and those come first. */
    private Relation using(List<SqlNode> names, Relation left, Relation right, Relation pairs) {
        ColumnIndex leftNames = new ColumnIndex(left.columns());
        ColumnIndex rightNames = new ColumnIndex(right.columns());
        Map<NamedColumn, NamedColumn> matched = new LinkedHashMap<>();
        names.forEach(name -> matched.put(find(leftNames, name), find(rightNames, name)));
        List<RexNode> terms = new ArrayList<>();
        matched.forEach((one, other) ->
                terms.add(Conditions.of(binder, call(Term.Function.EQUAL, one, other, pairs.rel()), place)));
        RelNode joined = binder.join(left.rel(), right.rel(), RexUtil.composeConjunction(binder.rex(), terms), type);

        Scope scope = new Scope(new Relation(joined, List.of()), surroundings);
        List<NamedColumn> columns = new ArrayList<>();
        matched.forEach((one, other) -> {
            NamedColumn merged =
                    (type == JoinRelType.RIGHT ? other : one).qualifiedBy(null).with(NamedColumn.Access.PLAIN);
            columns.add(
                    type == JoinRelType.FULL
                            ? NamedColumn.of(
                                    one.name(),
                                    scope.columnOf(call(Term.Function.COALESCE, one, other, joined)),
                                    one.shape())
                            : merged);
        });
        Set<NamedColumn> replaced = ImmutableSet.copyOf(Iterables.concat(matched.keySet(), matched.values()));
        for (NamedColumn column : pairs.columns()) {
            boolean yields = replaced.contains(column) && column.access() == NamedColumn.Access.PLAIN;
            columns.add(yields ? column.with(NamedColumn.Access.QUALIFIED) : column);
        }
        return new Relation(scope.rel(), columns);
    }

    private RexNode call(Term.Function function, NamedColumn one, NamedColumn other, RelNode rows) {
        return binder.calls()
                .of(
                        function,
                        place,
                        one.in(rows.getRowType()).rex(),
                        other.in(rows.getRowType()).rex());
    }

    private static NamedColumn find(ColumnIndex side, SqlNode written) {
        SqlIdentifier name = (SqlIdentifier) written;
        ColumnIndex.Found found = side.find(name);
        if (found == null || !found.steps().isEmpty()) {
            throw side.unknown(name);
        }
        return found.column();
    }

    private List<SqlNode> sharedNames(Relation left, Relation right) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        right.plain().forEach(column -> names.add(column.name()));
        return left.plain().stream()
                .filter(column -> names.contains(column.name()))
                .<SqlNode>map(column -> new SqlIdentifier(column.name(), place))
                .toList();
    }

    private void requireOwnNames(Relation left, Relation right) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        left.columns().stream()
                .map(NamedColumn::qualifier)
                .filter(Objects::nonNull)
                .forEach(taken::add);
        for (NamedColumn column : right.columns()) {
            String qualifier = column.qualifier();
            if (qualifier != null && taken.contains(qualifier)) {
                throw Refusal.at(
                        join.getRight().getParserPosition(),
                        "FROM names " + Refusal.excerpt(qualifier) + " twice. Give one another name with AS.");
            }
        }
    }
}
