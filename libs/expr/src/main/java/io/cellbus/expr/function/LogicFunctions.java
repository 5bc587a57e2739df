package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import java.util.ArrayList;
import java.util.List;

/** Three-valued logic, and the functions that choose among their arguments. */
final class LogicFunctions {
    private LogicFunctions() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case AND -> Junction.and(arguments.requireAtLeast(1).allAs(Term.Type.BOOLEAN));
            case OR -> Junction.or(arguments.requireAtLeast(1).allAs(Term.Type.BOOLEAN));
            case NOT ->
                arguments.apply(
                        Term.Type.BOOLEAN, call -> call.giveBoolean(call.kind(0) == Kind.FALSE), Term.Type.BOOLEAN);
            case IS_NULL -> hasKind(arguments.requireCount(1, 1).get(0), Kind.NULL);
            case IS_TRUE -> hasKind(arguments.requireCount(1, 1).as(0, Term.Type.BOOLEAN), Kind.TRUE);
            case IS_FALSE -> hasKind(arguments.requireCount(1, 1).as(0, Term.Type.BOOLEAN), Kind.FALSE);
            case CASE -> choice(arguments.requireAtLeast(2));
            case COALESCE -> new FirstPresent(arguments.requireAtLeast(1).allAs(arguments.commonType(arguments.all())));
            default -> nullIf(arguments.requireCount(2, 2));
        };
    }

    private static Operation hasKind(Operation value, byte kind) {
        return RowFunction.takingNulls(Term.Type.BOOLEAN, call -> call.giveBoolean(call.kind(0) == kind), value);
    }

    private static Operation choice(Arguments arguments) {
        Operation[] conditions = new Operation[arguments.count() / 2];
        List<Operation> results = new ArrayList<>();
        for (int i = 0; i < conditions.length; i++) {
            conditions[i] = arguments.as(2 * i, Term.Type.BOOLEAN);
            results.add(arguments.get(2 * i + 1));
        }
        results.add(
                arguments.count() % 2 == 1 ? arguments.all().getLast() : Constant.nullOf(Term.Type.TYPE_UNSPECIFIED));
        Term.Type type = arguments.commonType(results);
        return new Choice(
                conditions,
                results.stream().map(each -> arguments.convert(each, type)).toArray(Operation[]::new));
    }

    private static Operation nullIf(Arguments arguments) {
        return arguments.sharingFirst(value -> new Choice(
                new Operation[] {OrderFunctions.compare(arguments.of(Term.Function.EQUAL, value, arguments.get(1)))},
                new Operation[] {Constant.nullOf(value.type()), value}));
    }
}
