package io.cellbus.expr.function;

import io.cellbus.api.stored.Term;
import io.cellbus.expr.json.FieldScanner;
import io.cellbus.expr.json.FieldTree;
import io.cellbus.expr.json.JsonBytes;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.value.Decimals;
import io.cellbus.expr.value.Order;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.RowFunction.Kernel;
import io.cellbus.expr.vector.Slice;

/** The functions of JSON arrays, and an object's field by a computed name. They walk the value's source. */
final class ArrayFunctions {
    private ArrayFunctions() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case ELEMENT ->
                RowFunction.of(
                        Term.Type.JSON,
                        ArrayFunctions::step,
                        arguments.requireCount(2, 2).as(0, Term.Type.JSON),
                        nameOrIndex(arguments));
            case CARDINALITY ->
                arguments.apply(Term.Type.INTEGER, ofArray(ArrayFunctions::cardinality), Term.Type.JSON);
            default -> {
                Term.Type sought = arguments.requireCount(2, 2).type(1);
                if (Conversions.isTime(sought) || Conversions.isInterval(sought)) {
                    throw arguments.mismatch();
                }
                yield arguments.apply(Term.Type.BOOLEAN, ofArray(ArrayFunctions::contains), Term.Type.JSON, sought);
            }
        };
    }

    private static Kernel ofArray(Kernel kernel) {
        return call -> {
            if (call.kind(0) == Kind.ARRAY) {
                kernel.apply(call);
            } else {
                call.fail(Fault.WRONG_TYPE);
            }
        };
    }

    private static Operation nameOrIndex(Arguments arguments) {
        return switch (arguments.type(1)) {
            case TEXT -> arguments.get(1);
            case JSON -> RowFunction.of(Term.Type.JSON, ArrayFunctions::toNameOrIndex, arguments.get(1));
            default -> arguments.as(1, Term.Type.INTEGER);
        };
    }

    private static void toNameOrIndex(Call call) {
        if (call.kind(0) == Kind.TEXT) {
            call.giveArgument(0);
        } else if (Kind.isDecimal(call.kind(0))) {
            Casts.toWholeNumber(call);
        } else {
            call.fail(Order.faultOf(call.kind(0), Kind.EXACT));
        }
    }

    private static void step(Call call) {
        boolean byName = call.kind(1) == Kind.TEXT;
        if (call.kind(0) != (byName ? Kind.OBJECT : Kind.ARRAY)) {
            call.fail(Fault.WRONG_TYPE);
        } else if (byName) {
            member(call);
        } else {
            element(call);
        }
    }

    private static void member(Call call) {
        Slice source = call.text(0);
        if (call.text(1).length() < source.length()) {
            FieldTree tree = new FieldTree();
            tree.add(Term.Path.newBuilder()
                    .addSteps(Term.Step.newBuilder().setExactName(call.text(1).toString()))
                    .build());
            new FieldScanner(tree, call.out()).scan(source.array(), source.start(), source.end(), call.row());
            JsonValues.settle(call.frame(), call.out(), call.row());
        }
    }

    private static void element(Call call) {
        Slice source = call.text(0);
        byte[] array = source.array();
        int at = first(source);
        for (long index = call.getLong(1); index > 1 && array[at] != ']'; index--) {
            at = next(array, at);
        }
        if (call.getLong(1) >= 1 && array[at] != ']') {
            JsonValues.read(array, at, source.end(), call.out(), call.row());
            JsonValues.settle(call.frame(), call.out(), call.row());
        }
    }

    private static void cardinality(Call call) {
        Slice source = call.text(0);
        int count = 0;
        for (int at = first(source); source.array()[at] != ']'; at = next(source.array(), at)) {
            count++;
        }
        call.giveLong(count);
    }

    private static void contains(Call call) {
        if (call.kind(1) >= Kind.HUGE) {
            call.fail(Order.faultOf(call.kind(1), call.kind(1)));
            return;
        }
        Slice source = call.text(0);
        byte[] array = source.array();
        boolean found = false;
        for (int at = first(source); !found && array[at] != ']'; ) {
            // The result's place holds each element in turn.
            at = JsonBytes.skipComma(array, JsonValues.read(array, at, source.end(), call.out(), call.row()));
            found = isSought(call, call.out(), call.row());
        }
        call.giveBoolean(found);
    }

    private static boolean isSought(Call call, Column element, int row) {
        if (element.kind(row) == Kind.ESCAPED) {
            return call.kind(1) == Kind.TEXT && JsonValues.equalsEscaped(element, row, call.text(1));
        }
        if (call.kind(1) == Kind.DOUBLE) {
            return Kind.isDecimal(element.kind(row)) && Decimals.toDouble(element, row) == call.getDouble(1);
        }
        return Order.compare(element, row, call.column(1), row) == 0;
    }

    private static int first(Slice source) {
        return JsonBytes.skipSpace(source.array(), source.start() + 1);
    }

    private static int next(byte[] array, int element) {
        return JsonBytes.skipComma(array, JsonBytes.skipValue(array, element));
    }
}
