package io.cellbus.sql.binding;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** The names of streams and of result columns. */
final class Names {
    private Names() {}

    static String of(SqlNode identifier) {
        return String.join(".", ((SqlIdentifier) identifier).names);
    }

    static String ofOperator(SqlCall call) {
        return call.getOperator().getName().toUpperCase(Locale.ROOT);
    }

    /** For a result column that was given none: count, sum_price, or else column_3. */
    static String suggested(SqlNode expression, int position) {
        if (expression instanceof SqlIdentifier name) {
            return name.names.getLast();
        }
        if (!(expression instanceof SqlCall call)) {
            return "column_" + position;
        }
        return switch (call.getKind()) {
            case CAST, OVER, FILTER -> suggested(call.operand(0), position);
            case DOT -> suggested(call.operand(1), position);
            case ITEM ->
                call.operand(1) instanceof SqlCharStringLiteral key
                        ? key.getValueAs(String.class)
                        : suggested(call.operand(0), position);
            default -> isFunction(call) ? ofFunction(call) : "column_" + position;
        };
    }

    private static boolean isFunction(SqlCall call) {
        return call.getOperator() instanceof SqlFunction;
    }

    private static String ofFunction(SqlCall call) {
        String function = call.getOperator().getName().toLowerCase(Locale.ROOT);
        return call.operandCount() == 1 && call.operand(0) instanceof SqlIdentifier name && !name.isStar()
                ? function + "_" + name.names.getLast()
                : function;
    }

    /** The first of each name keeps it, and the others get _2, _3 and so on. */
    static List<String> unique(List<String> names) {
        Set<String> taken = new HashSet<>(names);
        Map<String, Integer> suffixes = new HashMap<>();
        List<String> unique = new ArrayList<>();
        for (String name : names) {
            String candidate = name;
            if (suffixes.putIfAbsent(name, 1) != null) {
                do {
                    candidate = name + "_" + suffixes.merge(name, 1, Integer::sum);
                } while (!taken.add(candidate));
            }
            unique.add(candidate);
        }
        return unique;
    }
}
