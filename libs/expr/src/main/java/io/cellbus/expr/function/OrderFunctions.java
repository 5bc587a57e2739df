package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The functions that compare values. */
final class OrderFunctions {
    private OrderFunctions() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case IS_DISTINCT -> isDistinct(arguments);
            case IN -> in(arguments.requireAtLeast(2));
            case BETWEEN ->
                arguments
                        .requireCount(3, 3)
                        .sharingFirst(value -> Junction.and(
                                compare(arguments.of(Term.Function.GREATER_OR_EQUAL, value, arguments.get(1))),
                                compare(arguments.of(Term.Function.LESS_OR_EQUAL, value, arguments.get(2)))));
            default -> extreme(arguments.requireAtLeast(1), arguments.function() == Term.Function.GREATEST ? 1 : -1);
        };
    }

    static Operation compare(Arguments arguments) {
        Operation[] pair = textAndJson(arguments);
        if (pair == null) {
            pair = comparable(arguments);
            return new Comparison(arguments.function(), pair[0], pair[1]);
        }
        Operation order = RowFunction.of(Term.Type.INTEGER, OrderFunctions::giveOrderOfText, pair);
        Operation zero = Constant.of(Term.Type.INTEGER, 0);
        return arguments.type(0) == Term.Type.TEXT
                ? new Comparison(arguments.function(), order, zero)
                : new Comparison(arguments.function(), zero, order);
    }

    /** The two in that order, if one is JSON and the other is text that is cast to each row's kind of JSON. */
    private static Operation @Nullable [] textAndJson(Arguments arguments) {
        int text = arguments.requireCount(2, 2).type(0) == Term.Type.TEXT ? 0 : 1;
        boolean casts = arguments.type(text) == Term.Type.TEXT
                && !(arguments.get(text) instanceof Constant)
                && arguments.type(1 - text) == Term.Type.JSON;
        return casts ? new Operation[] {arguments.get(text), arguments.get(1 - text)} : null;
    }

    private static void giveOrderOfText(Call call) {
        int order = orderOfText(call);
        if (order != Order.NONE) {
            call.giveLong(order);
        }
    }

    /** The result's place holds the text once it is cast. */
    private static int orderOfText(Call call) {
        switch (call.kind(1)) {
            case Kind.EXACT, Kind.BIG, Kind.HUGE -> Casts.toDecimal(call);
            case Kind.FALSE, Kind.TRUE -> Casts.toBoolean(call);
            default -> call.giveArgument(0);
        }
        return call.out().isNull(call.row()) ? Order.NONE : order(call, call.out());
    }

    /** Of a value and the second argument. Counts a fault if they have none. */
    private static int order(Call call, Column first) {
        int order = Order.compare(first, call.row(), call.column(1), call.row());
        if (order == Order.NONE) {
            call.fail(Order.faultOf(first.kind(call.row()), call.kind(1)));
        }
        return order;
    }

    private static Operation[] comparable(Arguments arguments) {
        Term.Type type = comparedAs(arguments.requireCount(2, 2).type(0), arguments.type(1));
        if (type == null) {
            throw arguments.mismatch();
        }
        boolean byKind = type != Term.Type.DOUBLE && type != Term.Type.TIMESTAMP;
        return arguments.all().stream()
                .map(value -> byKind && value.type() == Term.Type.JSON ? value : convert(arguments, value, type))
                .toArray(Operation[]::new);
    }

    private static Term.@Nullable Type comparedAs(Term.Type left, Term.Type right) {
        Term.Type common = Conversions.common(left, right);
        if (common == null && (left == Term.Type.TEXT || right == Term.Type.TEXT)) {
            // Text may spell whatever JSON may hold.
            return Conversions.common(Term.Type.JSON, left == Term.Type.TEXT ? right : left);
        }
        return common;
    }

    private static Operation convert(Arguments arguments, Operation value, Term.Type type) {
        return value.type() == Term.Type.TEXT ? arguments.cast(value, type) : arguments.convert(value, type);
    }

    private static Operation isDistinct(Arguments arguments) {
        Operation[] pair = textAndJson(arguments);
        RowFunction.Kernel kernel = call -> {
            if (call.kind(0) == Kind.NULL || call.kind(1) == Kind.NULL) {
                call.giveBoolean(call.kind(0) != call.kind(1));
            } else {
                call.giveBoolean((pair == null ? order(call, call.column(0)) : orderOfText(call)) != 0);
            }
        };
        return RowFunction.takingNulls(Term.Type.BOOLEAN, kernel, pair == null ? comparable(arguments) : pair);
    }

    /** Constants that are compared as one type share a hash table. */
    private static Operation in(Arguments arguments) {
        return arguments.sharingFirst(value -> {
            Map<Term.Type, List<Constant>> constants = new EnumMap<>(Term.Type.class);
            List<Operation> tests = new ArrayList<>();
            for (Operation member : arguments.all().subList(1, arguments.count())) {
                Term.Type type = comparedAs(value.type(), member.type());
                if (type == null) {
                    throw arguments.of(Term.Function.IN, value, member).mismatch();
                }
                if (member instanceof Constant && type != Term.Type.JSON) {
                    constants.computeIfAbsent(type, _ -> new ArrayList<>()).add((Constant)
                            convert(arguments, member, type));
                } else {
                    tests.add(compare(arguments.of(Term.Function.EQUAL, value, member)));
                }
            }
            constants.forEach((type, members) -> tests.addFirst(
                    RowFunction.of(Term.Type.BOOLEAN, new ValueSet(members), convert(arguments, value, type))));
            return tests.size() == 1 ? tests.getFirst() : Junction.or(tests.toArray(Operation[]::new));
        });
    }

    private static Operation extreme(Arguments arguments, int winningOrder) {
        Term.Type type = arguments.commonType(arguments.all());
        return RowFunction.of(type, call -> giveExtreme(call, winningOrder), arguments.allAs(type));
    }

    private static void giveExtreme(Call call, int winningOrder) {
        int best = 0;
        for (int next = 1; next < call.count(); next++) {
            int order = Order.compare(call.column(next), call.row(), call.column(best), call.row());
            if (order == Order.NONE) {
                call.fail(Order.faultOf(call.kind(next), call.kind(best)));
                return;
            }
            best = order == winningOrder ? next : best;
        }
        call.giveArgument(best);
    }
}
