package io.cellbus.sql.binding;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.SqlConditions;
import io.cellbus.sql.algebra.Aggregations;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Binds a call of an aggregate, with its arguments as columns of the scope. */
final class AggregateCalls {
    /** The shape is that of its result. */
    record Bound(AggregateCall call, @Nullable Shape shape) {}

    private static final Set<String> OF_CONDITIONS = Set.of("BOOL_AND", "EVERY", "BOOL_OR", "COUNT_IF", "COUNTIF");
    private static final Map<String, Function> FUNCTIONS = ImmutableMap.<String, Function>builder()
            .putAll(Maps.uniqueIndex(EnumSet.range(Function.COUNT, Function.ARG_MAX), Function::name))
            .put("ARRAY_AGG", Function.ARRAY_AGG)
            .put("VARIANCE", Function.VAR_SAMP)
            .put("STDDEV", Function.STDDEV_SAMP)
            .put("MIN_BY", Function.ARG_MIN)
            .put("MAX_BY", Function.ARG_MAX)
            .put("ANY_VALUE", Function.MIN)
            .put("BOOL_AND", Function.MIN)
            .put("EVERY", Function.MIN)
            .put("BOOL_OR", Function.MAX)
            .put("COUNT_IF", Function.COUNT)
            .put("COUNTIF", Function.COUNT)
            .put("APPROX_COUNT_DISTINCT", Function.COUNT)
            .buildOrThrow();
    private static final Set<String> UNSUPPORTED = Set.of("LISTAGG", "WITHIN GROUP", "WITHIN DISTINCT");
    private static final Set<Function> OF_NUMBERS = EnumSet.of(
            Function.SUM, Function.AVG, Function.VAR_POP, Function.VAR_SAMP, Function.STDDEV_POP, Function.STDDEV_SAMP);
    private static final Set<Term.Type> NUMBERS =
            EnumSet.of(Term.Type.INTEGER, Term.Type.DECIMAL, Term.Type.DOUBLE, Term.Type.JSON);

    private final Expressions expressions;
    private final Scope scope;
    private final Binder binder;

    AggregateCalls(Scope scope) {
        this.expressions = new Expressions(scope, "the argument of an aggregate");
        this.scope = scope;
        this.binder = scope.binder();
    }

    static boolean isOne(SqlCall call) {
        String name = Names.ofOperator(call);
        return call.getKind() == SqlKind.FILTER
                || call.getOperator().isAggregator()
                || FUNCTIONS.containsKey(name)
                || UNSUPPORTED.contains(name)
                || OverCalls.needsOver(name);
    }

    /** What the call reads, its FILTER included. */
    static List<SqlNode> arguments(SqlCall call) {
        List<SqlNode> arguments = new ArrayList<>(call.getOperandList());
        if (call.getKind() == SqlKind.FILTER) {
            arguments.addAll(arguments(((SqlCall) arguments.removeFirst())));
        }
        arguments.removeIf(argument -> argument == null || argument instanceof SqlNodeList);
        return arguments;
    }

    Bound bind(SqlCall written) {
        boolean filtered = written.getKind() == SqlKind.FILTER;
        SqlCall call = filtered ? written.operand(0) : written;
        SqlParserPos place = call.getParserPosition();
        String name = Names.ofOperator(call);
        Function function = functionOf(name, place);
        List<Value> arguments = values(call, name, function);
        List<RexNode> filters = new ArrayList<>();
        if (filtered) {
            filters.add(Conditions.isTrue(
                    binder, expressions.bind(written.operand(1)).rex(), place));
        }
        if (function == Function.COUNT && OF_CONDITIONS.contains(name)) {
            filters.add(arguments.removeFirst().rex());
        }

        SqlLiteral quantifier = call.getFunctionQuantifier();
        Term.Type first =
                arguments.isEmpty() ? Term.Type.INTEGER : arguments.getFirst().type();
        AggregateCall.Builder bound = AggregateCall.newBuilder()
                .setFunction(function)
                .setType(Aggregations.resultType(function, first))
                .setDistinct(!arguments.isEmpty()
                        && (name.equals("APPROX_COUNT_DISTINCT")
                                || (quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT)));
        arguments.forEach(argument -> bound.addArguments(scope.columnOf(argument.rex())));
        if (!filters.isEmpty()) {
            RexNode all = filters.size() == 1
                    ? filters.getFirst()
                    : binder.calls().of(Operators.of(Term.Function.AND), filters, place);
            bound.setFilter(
                    scope.columnOf(filtered && filters.size() == 1 ? all : Conditions.isTrue(binder, all, place)));
        }
        return new Bound(bound.build(), arguments.isEmpty() ? null : shapeOf(function, arguments.getFirst()));
    }

    private static Function functionOf(String name, SqlParserPos place) {
        Function function = FUNCTIONS.get(name);
        if (name.equals("FIRST_VALUE") || name.equals("LAST_VALUE")) {
            throw Refusal.at(
                    place, name + " needs OVER (...). For a group, use ARG_MIN(value, time) or ARG_MAX(value, time).");
        }
        if (function == null) {
            throw Refusal.at(
                    place,
                    Refusal.excerpt(name) + (OverCalls.needsOver(name) ? " needs OVER (...)." : " is not supported."));
        }
        return function;
    }

    private List<Value> values(SqlCall call, String name, Function function) {
        SqlParserPos place = call.getParserPosition();
        List<SqlNode> operands = call.getOperandList();
        List<Value> values = new ArrayList<>();
        if (operands.stream().anyMatch(SqlNodeList.class::isInstance)) {
            throw Refusal.at(
                    place, "ORDER BY inside " + name + " is not supported. Its values are in ascending order.");
        }
        if (name.equals("COUNT")
                && operands.size() == 1
                && operands.getFirst() instanceof SqlIdentifier star
                && star.isStar()) {
            if (call.getFunctionQuantifier() != null || star.names.size() > 1) {
                throw Refusal.at(place, "Write COUNT(*), or name the columns to count.");
            }
            return values;
        }
        int wanted = function == Function.ARG_MIN || function == Function.ARG_MAX ? 2 : 1;
        if (operands.size() != wanted && !(name.equals("COUNT") && operands.size() > 1)) {
            throw Refusal.at(
                    place, name + " takes " + (wanted == 1 ? "one argument." : "a value and what to order by."));
        }
        for (SqlNode operand : operands) {
            values.add(suited(expressions.bind(operand), name, function, place));
        }
        if (values.stream().allMatch(value -> !RexUtil.containsInputRef(value.rex()))
                && values.stream().anyMatch(value -> RexUtil.containsCorrelation(value.rex()))) {
            throw Refusal.at(place, "An aggregate over only the columns of an outer query is not supported.");
        }
        return values;
    }

    private Value suited(Value value, String name, Function function, SqlParserPos place) {
        Calls calls = binder.calls();
        if (OF_CONDITIONS.contains(name)) {
            if (!SqlConditions.mayBeBoolean(value.type())) {
                throw Refusal.at(place, name + " takes a condition, but this is " + value.type() + ".");
            }
            return Value.of(calls.of(Term.Function.NOT, place, calls.of(Term.Function.NOT, place, value.rex())));
        }
        if (value.type() == Term.Type.TYPE_UNSPECIFIED) {
            return Value.of(calls.as(value.rex(), Term.Type.INTEGER, place));
        }
        if (OF_NUMBERS.contains(function) && !NUMBERS.contains(value.type())) {
            String hint = value.type() == Term.Type.TEXT ? " Convert with CAST(x AS DECIMAL)." : "";
            throw Refusal.at(place, name + " takes a number, but this is " + value.type() + "." + hint);
        }
        return value;
    }

    private @Nullable Shape shapeOf(Function function, Value first) {
        return switch (function) {
            case MIN, MAX, ARG_MIN, ARG_MAX -> first.shape();
            case ARRAY_AGG ->
                new Shape.ArrayOf(
                        binder.types().of(Term.Type.JSON),
                        Objects.requireNonNullElseGet(
                                first.shape(),
                                () -> new Shape.Plain(binder.types().of(first.type()))));
            default -> null;
        };
    }
}
