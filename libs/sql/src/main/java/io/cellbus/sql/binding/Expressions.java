package io.cellbus.sql.binding;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.BarePayload;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Normalizer;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Binds the expressions of one clause. */
final class Expressions {
    private final Scope scope;
    private final Binder binder;
    private final Calls calls;
    private final String clause;
    private final Map<String, SqlNode> aliases;

    /** The clause is named in errors. */
    Expressions(Scope scope, String clause) {
        this(scope, clause, Map.of());
    }

    /** An alias of the SELECT list stands in where there is no such column. */
    Expressions(Scope scope, String clause, Map<String, SqlNode> aliases) {
        this.scope = scope;
        this.binder = scope.binder();
        this.calls = binder.calls();
        this.clause = clause;
        this.aliases = aliases;
    }

    Scope scope() {
        return scope;
    }

    Value bind(SqlNode written) {
        return bindNormalized(normalize(written));
    }

    /** Leaves names, subqueries, aggregates and OVER calls as they are. */
    SqlNode normalize(SqlNode written) {
        return Normalizer.normalize(
                written, Expressions::isKept, size -> binder.allowance().spendSize(size, written.getParserPosition()));
    }

    /** The aggregates and OVER calls that are not inside another, or in a subquery. */
    List<SqlCall> outermostCalls(SqlNode written) {
        List<SqlCall> found = new ArrayList<>();
        collect(normalize(written), found);
        return found;
    }

    Value bindNormalized(SqlNode node) {
        return switch (node) {
            case SqlLiteral literal -> Value.of(calls.literal(literal));
            case SqlIdentifier name -> name(name);
            case SqlCall call when Subqueries.isOne(call) -> Subqueries.value(call, this);
            case SqlCall call when !isScalar(call) -> computed(call);
            case SqlCall call -> scalar(call);
            default -> throw Refusal.at(node.getParserPosition(), "This is not a value.");
        };
    }

    /** The value as a time, if it is an event time of another type. */
    RexNode timeOrItself(Value value, SqlParserPos place) {
        return value.role() == Value.Role.EVENT_TIME ? calls.as(value.rex(), Term.Type.TIMESTAMP, place) : value.rex();
    }

    private static boolean isKept(SqlNode node) {
        if (node instanceof SqlCall call) {
            TimeWindows.refuseAsValue(call);
            if (call.getKind() == SqlKind.ROW) {
                throw Refusal.at(
                        call.getParserPosition(), "ROW is not supported, except as in WHERE (a, b) IN (SELECT ...).");
            }
            return !isScalar(call);
        }
        return node instanceof SqlIdentifier;
    }

    private static boolean isScalar(SqlCall call) {
        return !Subqueries.isOne(call) && call.getKind() != SqlKind.OVER && !AggregateCalls.isOne(call);
    }

    private void collect(SqlNode node, List<SqlCall> found) {
        if (!(node instanceof SqlCall call)) {
            return;
        }
        if (Subqueries.isIn(call)) {
            collect(normalize(call.operand(0)), found);
        } else if (isScalar(call)) {
            call.getOperandList().forEach(operand -> collect(operand, found));
        } else if (!Subqueries.isOne(call)) {
            found.add(call);
        }
    }

    private Value computed(SqlCall call) {
        Value value = scope.computed(call);
        if (value != null) {
            return value;
        }
        if (call.getKind() == SqlKind.OVER) {
            String hint = clause.equals("WHERE") || clause.equals("HAVING") ? " Use QUALIFY." : "";
            throw Refusal.at(call.getParserPosition(), "OVER is not allowed in " + clause + "." + hint);
        }
        String hint = clause.equals("WHERE") ? " Use HAVING." : "";
        throw Refusal.at(call.getParserPosition(), "An aggregate is not allowed in " + clause + "." + hint);
    }

    private Value name(SqlIdentifier name) {
        SqlParserPos place = name.getParserPosition();
        if (name.isStar()) {
            throw Refusal.at(place, "A * stands alone in SELECT, or in COUNT(*).");
        }
        ColumnIndex.Found found = scope.names().find(name);
        SqlNode aliased = name.isSimple() ? aliases.get(name.getSimple()) : null;
        if (aliased != null
                && (found == null
                        || found.column().access() == NamedColumn.Access.HIDDEN
                        || scope.hasLost(found.column()))) {
            return new Expressions(scope, clause).bind(aliased);
        }
        if (found != null) {
            return steps(scope.read(found.column(), place), found, place);
        }
        SqlIdentifier windowEnd = TimeWindows.endBehind(name, scope);
        if (windowEnd != null) {
            return bind(TimeWindows.lastMillisecond(windowEnd));
        }
        Correlation outer = scope.surroundings().outer();
        for (; outer != null; outer = outer.scope().surroundings().outer()) {
            found = outer.scope().names().find(name);
            if (found != null) {
                Value value = steps(outer.scope().read(found.column(), place), found, place);
                return value.movedTo(outer.reach(value.rex()));
            }
        }
        throw scope.names().unknown(name);
    }

    private Value steps(Value column, ColumnIndex.Found found, SqlParserPos place) {
        Value value = column;
        for (String step : found.steps()) {
            value = Parts.field(binder, value, step, place);
        }
        return value;
    }

    private Value scalar(SqlCall call) {
        SqlParserPos place = call.getParserPosition();
        binder.allowance().spendOperation(place);
        if (call.getKind() == SqlKind.CAST) {
            return cast(bindNormalized(call.operand(0)), call.operand(1), place);
        }
        List<Value> operands =
                call.getOperandList().stream().map(this::bindNormalized).toList();
        if (call.getOperator().equals(Operators.FIELD)) {
            return Parts.field(
                    binder, operands.getFirst(), call.<SqlLiteral>operand(1).getValueAs(String.class), place);
        }
        if (call.getKind() == SqlKind.ITEM) {
            return Parts.element(binder, operands.getFirst(), operands.getLast().rex(), place);
        }
        RexCall result = (RexCall) typed(call.getOperator(), operands, place);
        Set<RexNode> payloads = operands.stream()
                .filter(operand -> operand.role() == Value.Role.PAYLOAD)
                .map(Value::rex)
                .collect(Collectors.toSet());
        BarePayload.requireNotText(result, payloads::contains);
        return Value.of(result);
    }

    private Value cast(Value value, SqlDataTypeSpec target, SqlParserPos place) {
        RexNode operand = value.rex();
        if (value.role() == Value.Role.PAYLOAD && Types.isText(target)) {
            NamedColumn text = NamedColumn.of("", ((RexInputRef) operand).getIndex() + 1, (Shape) null);
            operand = scope.read(text, place).rex();
        }
        return Value.of(calls.cast(operand, binder.types().written(target), place));
    }

    /** An event time that was declared as a number or as text is a time among times, and wherever only a time fits. */
    private RexNode typed(SqlOperator operator, List<Value> operands, SqlParserPos place) {
        List<RexNode> plain = operands.stream().map(Value::rex).toList();
        List<RexNode> timed =
                operands.stream().map(operand -> timeOrItself(operand, place)).toList();
        boolean compares = operator.getKind().belongsTo(SqlKind.BINARY_COMPARISON)
                || operator.equals(Operators.of(Function.BETWEEN));
        if (timed.equals(plain) || (compares && timed.stream().allMatch(Expressions::isTime))) {
            return calls.of(operator, timed, place);
        }
        try {
            return calls.of(operator, plain, place);
        } catch (CellbusException notAsDeclared) {
            return calls.of(operator, timed, place);
        }
    }

    private static boolean isTime(RexNode value) {
        return Calls.typeOf(value) == Term.Type.TIMESTAMP || Calls.typeOf(value) == Term.Type.DATE;
    }
}
