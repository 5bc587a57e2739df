package io.cellbus.sql.binding;

import com.google.common.collect.Lists;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.sql.algebra.Aggregations;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Binds one SELECT, in the order in which its clauses take effect. */
final class Selection {
    private final SqlSelect select;
    private final Ordering ordering;
    private final Binder binder;
    private final Scope scope;
    private final SelectList list;
    private final WindowClause windows;
    private final List<SqlCall> aggregates = new ArrayList<>();
    private final List<SqlCall> overs = new ArrayList<>();

    private Selection(SqlSelect select, Relation from, Ordering ordering, Surroundings surroundings) {
        this.select = select;
        this.ordering = ordering;
        this.binder = surroundings.binder();
        this.scope = new Scope(from, surroundings);
        this.list = new SelectList(select.getSelectList(), from, scope);
        this.windows = new WindowClause(select.getWindowList());
    }

    static Relation bind(SqlSelect select, Ordering ordering, Surroundings surroundings) {
        Binder binder = surroundings.binder();
        binder.enter(select);
        SqlNode from = select.getFrom();
        Relation rows = from == null ? binder.oneRow() : Sources.bind(from, surroundings);
        return new Selection(select, rows, ordering, surroundings).bind();
    }

    private Relation bind() {
        where();
        findCalls();
        if (select.getGroup() != null || select.getHaving() != null || !aggregates.isEmpty()) {
            group();
        }
        filter(select.getHaving(), "HAVING");
        new OverCalls(scope, windows).attach(overs);
        filter(select.getQualify(), "QUALIFY");
        return result();
    }

    private void where() {
        SqlNode where = select.getWhere();
        if (where == null) {
            return;
        }
        Expressions expressions = new Expressions(scope, "WHERE");
        SqlNode condition = expressions.normalize(where);
        List<SqlNode> terms =
                condition.getKind() == SqlKind.AND ? ((SqlCall) condition).getOperandList() : List.of(condition);
        // The plain terms come first, so that subqueries are run for fewer rows.
        for (boolean withSubqueries : List.of(false, true)) {
            List<RexNode> bound = new ArrayList<>();
            for (SqlNode term : terms) {
                if (Subqueries.occurIn(term) == withSubqueries) {
                    bound.add(Conditions.of(binder, Subqueries.filter(term, expressions), term.getParserPosition()));
                }
            }
            scope.filter(RexUtil.composeConjunction(binder.rex(), bound));
        }
    }

    private void filter(@Nullable SqlNode condition, String clause) {
        if (condition != null) {
            scope.filter(Conditions.bind(new Expressions(scope, clause, list.aliases()), condition));
        }
    }

    private void findCalls() {
        Expressions expressions = new Expressions(scope, "SELECT");
        Stream.of(
                        list.items().stream()
                                .filter(item -> item.column() == null)
                                .map(SelectList.Item::written),
                        Stream.ofNullable(select.getHaving()),
                        Stream.ofNullable(select.getQualify()),
                        ordering.keys().stream().map(OrderItem::value))
                .flatMap(clause -> clause)
                .flatMap(written -> expressions.outermostCalls(written).stream())
                .forEach(call -> (call.getKind() == SqlKind.OVER ? overs : aggregates).add(call));
        for (SqlCall over : overs) {
            for (SqlNode argument : windows.arguments(over)) {
                expressions.outermostCalls(argument).stream()
                        .filter(call -> call.getKind() != SqlKind.OVER)
                        .forEach(aggregates::add);
            }
        }
    }

    private void group() {
        TreeMap<Integer, RexNode> keys = new TreeMap<>();
        if (select.getGroup() != null) {
            select.getGroup().forEach(key -> addKey(key, keys));
        }
        List<AggregateCalls.Bound> bound =
                aggregates.stream().map(new AggregateCalls(scope)::bind).toList();
        List<AggregateCall> calls =
                Lists.newArrayList(new LinkedHashSet<>(Lists.transform(bound, AggregateCalls.Bound::call)));
        if (keys.isEmpty() && calls.isEmpty()) {
            // A row needs a column.
            calls.add(Subqueries.count().build());
        }
        scope.group(
                LogicalAggregate.create(
                        scope.rel(),
                        List.of(),
                        ImmutableBitSet.of(keys.keySet()),
                        null,
                        calls.stream()
                                .map(call -> Aggregations.toCalcite(call, binder.types()))
                                .toList()),
                List.copyOf(keys.values()));
        for (int i = 0; i < bound.size(); i++) {
            scope.remember(
                    aggregates.get(i),
                    keys.size() + calls.indexOf(bound.get(i).call()),
                    bound.get(i).shape());
        }
    }

    private void addKey(SqlNode key, Map<Integer, RexNode> keys) {
        if (key instanceof SqlNodeList several) {
            several.forEach(each -> addKey(each, keys));
        } else if (key instanceof SqlCall row && row.getKind() == SqlKind.ROW) {
            row.getOperandList().forEach(each -> addKey(each, keys));
        } else {
            OptionalInt numbered = list.numbered(key);
            SqlNode windowEnd = TimeWindows.endBehind(key, scope);
            Value value = numbered.isPresent()
                    ? list.items().get(numbered.getAsInt()).bind(scope, "GROUP BY")
                    : new Expressions(scope, "GROUP BY", list.aliases()).bind(windowEnd == null ? key : windowEnd);
            keys.put(scope.columnOf(value.rex()), value.rex());
        }
    }

    private Relation result() {
        List<RexNode> values = new ArrayList<>();
        List<NamedColumn> columns = new ArrayList<>();
        for (SelectList.Item item : list.items()) {
            Value value = item.bind(scope, "SELECT");
            columns.add(NamedColumn.of(item.name(), values.size(), value.movedTo(value.rex())));
            values.add(scope.settle(value.rex()));
        }
        List<Integer> keys = new ArrayList<>();
        for (OrderItem key : ordering.keys()) {
            keys.add(sortColumn(key.value(), values));
        }
        List<String> names = Lists.transform(columns, NamedColumn::name);
        RelNode rows = binder.project(scope.rel(), values, names);
        rows = ordering.apply(select.isDistinct() ? binder.distinct(rows) : rows, keys);
        if (values.size() > columns.size()) {
            List<RexNode> all = new ArrayList<>(binder.rex().identityProjects(rows.getRowType()));
            rows = binder.project(rows, all.subList(0, columns.size()), names);
        }
        return new Relation(rows, columns);
    }

    /** A name is first that of a result column. A key that is not in the result is added to the values. */
    private int sortColumn(SqlNode key, List<RexNode> values) {
        OptionalInt numbered = list.numbered(key);
        if (numbered.isPresent()) {
            return numbered.getAsInt();
        }
        binder.allowance().spendSize(values.size(), key.getParserPosition());
        if (key instanceof SqlIdentifier name && name.isSimple()) {
            int[] named = IntStream.range(0, list.items().size())
                    .filter(i -> list.items().get(i).name().equalsIgnoreCase(name.getSimple()))
                    .toArray();
            if (Arrays.stream(named).mapToObj(values::get).distinct().count() > 1) {
                throw Refusal.at(
                        key.getParserPosition(),
                        "More than one column of the result is named " + Refusal.excerpt(name.getSimple()) + ".");
            }
            if (named.length > 0) {
                return named[0];
            }
        }
        RexNode value = scope.settle(
                new Expressions(scope, "ORDER BY", list.aliases()).bind(key).rex());
        if (!values.contains(value)) {
            if (select.isDistinct()) {
                throw Refusal.at(key.getParserPosition(), "With DISTINCT, what ORDER BY names must be in the result.");
            }
            values.add(value);
        }
        return values.indexOf(value);
    }
}
