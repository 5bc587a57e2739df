package io.cellbus.sql.binding;

import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.OverNode.Call;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.algebra.Over;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Adds a column to the scope for each OVER call of a SELECT. */
final class OverCalls {
    private static final Set<String> RANKINGS = Set.of("ROW_NUMBER", "RANK", "DENSE_RANK");
    private static final Set<String> OF_OTHER_ROWS = Set.of("LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE");

    private record Bound(
            SqlCall written,
            Call call,
            Term.Type type,
            @Nullable Shape shape) {}

    private final Scope scope;
    private final Binder binder;
    private final Expressions expressions;
    private final WindowClause windows;

    OverCalls(Scope scope, WindowClause windows) {
        this.scope = scope;
        this.binder = scope.binder();
        this.expressions = new Expressions(scope, "another OVER");
        this.windows = windows;
    }

    static boolean needsOver(String name) {
        return RANKINGS.contains(name) || OF_OTHER_ROWS.contains(name);
    }

    void attach(List<SqlCall> calls) {
        Map<OverNode, List<Bound>> byOrder = new LinkedHashMap<>();
        for (SqlCall call : calls) {
            binder.allowance().spendOperation(call.getParserPosition());
            SqlWindow window = windows.of(call);
            OverNode.Builder node = OverNode.newBuilder();
            for (SqlNode key : window.getPartitionList()) {
                node.addPartition(scope.columnOf(expressions.bind(key).rex()));
            }
            List<Value> keys = new ArrayList<>();
            for (SqlNode written : window.getOrderList()) {
                OrderItem item = OrderItem.of(written);
                keys.add(expressions.bind(item.value()));
                node.addOrder(item.sortKey(
                        scope.columnOf(expressions.timeOrItself(keys.getLast(), written.getParserPosition()))));
            }
            Call.Builder framed = Call.newBuilder().setFrame(Frames.of(window, keys, expressions));
            byOrder.computeIfAbsent(node.build(), _ -> new ArrayList<>()).add(bind(call, framed));
        }
        byOrder.forEach(this::attach);
    }

    private void attach(OverNode order, List<Bound> bound) {
        List<Call> calls = bound.stream().map(Bound::call).distinct().toList();
        RelDataTypeFactory.Builder added = binder.types().builder();
        for (Call call : calls) {
            Bound first = bound.stream()
                    .filter(each -> each.call().equals(call))
                    .findFirst()
                    .orElseThrow();
            added.add(Names.suggested(first.written(), 1), binder.types().of(first.type()));
        }
        int start = scope.width();
        SqlCall first = bound.getFirst().written();
        binder.enter(first);
        OverNode node = order.toBuilder().addAllCalls(calls).build();
        scope.become(binder.counted(new Over(scope.rel(), node, added.build(), first.getParserPosition())));
        bound.forEach(each -> scope.remember(each.written(), start + calls.indexOf(each.call()), each.shape()));
    }

    private Bound bind(SqlCall over, Call.Builder call) {
        SqlCall function = over.operand(0);
        SqlParserPos place = function.getParserPosition();
        String name = Names.ofOperator(function);
        if (!needsOver(name)) {
            AggregateCalls.Bound aggregate = new AggregateCalls(scope).bind(function);
            return new Bound(
                    over,
                    call.setAggregate(aggregate.call()).build(),
                    aggregate.call().getType(),
                    aggregate.shape());
        }
        boolean shifts = name.equals("LAG") || name.equals("LEAD");
        int least = RANKINGS.contains(name) ? 0 : 1;
        if (function.getFunctionQuantifier() != null
                || function.operandCount() < least
                || function.operandCount() > (shifts ? 3 : least)) {
            String takes = shifts ? "a value, and then perhaps a distance and a default" : least + " arguments";
            throw Refusal.at(place, name + " takes " + takes.replace("1 arguments", "one argument") + ".");
        }
        if (RANKINGS.contains(name)) {
            return new Bound(over, rowByRow(call, Call.Function.valueOf(name)), Term.Type.INTEGER, null);
        }
        Value value = expressions.bind(function.operand(0));
        if (shifts) {
            return shifted(over, value, call);
        }
        call.setFunction(Call.Function.valueOf(name)).setArgument(scope.columnOf(value.rex()));
        return new Bound(over, call.build(), value.type(), value.shape());
    }

    private Bound shifted(SqlCall over, Value value, Call.Builder call) {
        SqlCall function = over.operand(0);
        SqlParserPos place = function.getParserPosition();
        long distance = function.operandCount() > 1 ? Constants.count(function.operand(1), "The distance") : 1;
        Term.Type type = value.type();
        if (function.operandCount() == 3) {
            RexNode fallback = expressions.bind(function.operand(2)).rex();
            type = Calls.typeOf(binder.calls().of(Term.Function.COALESCE, place, value.rex(), fallback));
            call.setFallback(scope.columnOf(binder.calls().as(fallback, type, place)));
        }
        call.setArgument(scope.columnOf(binder.calls().as(value.rex(), type, place)))
                .setDistance(Names.ofOperator(function).equals("LAG") ? -distance : distance);
        return new Bound(
                over, rowByRow(call, Call.Function.SHIFTED), type, type == value.type() ? value.shape() : null);
    }

    /** These functions take no notice of a frame. */
    static Call rowByRow(Call.Builder call, Call.Function function) {
        return call.setFunction(function)
                .setFrame(OverNode.Frame.newBuilder().setRows(true).setTo(0))
                .build();
    }
}
