package io.cellbus.sql.scalar;

import com.google.common.collect.ImmutableBiMap;
import io.cellbus.api.stored.Term.Function;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlOperatorTables;

/**
 * The operator table: one Calcite operator for each of the evaluator's functions. Calcite's own is used only where the
 * two agree exactly, so that a planner can reason about it. The rest are opaque to Calcite.
 */
public final class Operators {
    /** (json, name): a step by a name in any case. Calcite's ITEM is a step by an exact name or an index. */
    public static final SqlOperator FIELD = opaque("$FIELD");

    private static final Map<Function, SqlOperator> STANDARD = Map.ofEntries(
            Map.entry(Function.AND, SqlStdOperatorTable.AND),
            Map.entry(Function.OR, SqlStdOperatorTable.OR),
            Map.entry(Function.NOT, SqlStdOperatorTable.NOT),
            Map.entry(Function.IS_NULL, SqlStdOperatorTable.IS_NULL),
            Map.entry(Function.IS_TRUE, SqlStdOperatorTable.IS_TRUE),
            Map.entry(Function.IS_FALSE, SqlStdOperatorTable.IS_FALSE),
            Map.entry(Function.EQUAL, SqlStdOperatorTable.EQUALS),
            Map.entry(Function.NOT_EQUAL, SqlStdOperatorTable.NOT_EQUALS),
            Map.entry(Function.LESS, SqlStdOperatorTable.LESS_THAN),
            Map.entry(Function.LESS_OR_EQUAL, SqlStdOperatorTable.LESS_THAN_OR_EQUAL),
            Map.entry(Function.GREATER, SqlStdOperatorTable.GREATER_THAN),
            Map.entry(Function.GREATER_OR_EQUAL, SqlStdOperatorTable.GREATER_THAN_OR_EQUAL),
            Map.entry(Function.ADD, SqlStdOperatorTable.PLUS),
            Map.entry(Function.SUBTRACT, SqlStdOperatorTable.MINUS),
            Map.entry(Function.MULTIPLY, SqlStdOperatorTable.MULTIPLY),
            Map.entry(Function.ELEMENT, SqlStdOperatorTable.ITEM));

    private static final ImmutableBiMap<Function, SqlOperator> OPERATORS = Arrays.stream(Function.values())
            .filter(function -> function != Function.FUNCTION_UNSPECIFIED && function != Function.UNRECOGNIZED)
            .collect(ImmutableBiMap.toImmutableBiMap(
                    function -> function, function -> STANDARD.getOrDefault(function, opaque(function.name()))));

    private Operators() {}

    static SqlOperatorTable table() {
        return SqlOperatorTables.of(OPERATORS.values());
    }

    public static SqlOperator of(Function function) {
        return Objects.requireNonNull(OPERATORS.get(function));
    }

    public static Function function(SqlOperator operator) {
        return Objects.requireNonNull(OPERATORS.inverse().get(operator), operator.getName());
    }

    /** Whether the evaluator computes it. */
    static boolean isScalar(SqlOperator operator) {
        return OPERATORS.containsValue(operator) || operator.equals(FIELD) || operator.getKind() == SqlKind.CAST;
    }

    /** It has no rules for types, since {@link Validator} asks the evaluator. */
    public static SqlOperator opaque(String name) {
        return new SqlFunction(name, SqlKind.OTHER_FUNCTION, null, null, null, SqlFunctionCategory.SYSTEM);
    }
}
