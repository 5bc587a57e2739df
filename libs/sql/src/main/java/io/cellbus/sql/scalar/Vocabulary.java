package io.cellbus.sql.scalar;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.syntax.Refusal;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;

/** What the names that users write stand for, and why others are refused. */
public final class Vocabulary {
    private static final Set<Function> CALLED_BY_THEIR_NAME = Sets.union(
            Sets.union(
                    EnumSet.range(Function.ABS, Function.REGEXP_REPLACE),
                    EnumSet.range(Function.UNIX_MILLIS, Function.TO_TIMESTAMP)),
            EnumSet.of(
                    Function.AND,
                    Function.OR,
                    Function.NOT,
                    Function.IN,
                    Function.CASE,
                    Function.COALESCE,
                    Function.NULLIF,
                    Function.GREATEST,
                    Function.LEAST,
                    Function.MOD,
                    Function.EXTRACT,
                    Function.SPLIT,
                    Function.CARDINALITY,
                    Function.ARRAY_CONTAINS));

    private static final Map<String, Function> FUNCTIONS = ImmutableMap.<String, Function>builder()
            .putAll(Maps.uniqueIndex(CALLED_BY_THEIR_NAME, Function::name))
            .put("=", Function.EQUAL)
            .put("<>", Function.NOT_EQUAL)
            .put("<", Function.LESS)
            .put("<=", Function.LESS_OR_EQUAL)
            .put(">", Function.GREATER)
            .put(">=", Function.GREATER_OR_EQUAL)
            .put("+", Function.ADD)
            .put("-", Function.SUBTRACT)
            .put("*", Function.MULTIPLY)
            .put("/", Function.DIVIDE)
            .put("%", Function.MOD)
            .put("||", Function.CONCAT)
            .put("IS NULL", Function.IS_NULL)
            .put("IS UNKNOWN", Function.IS_NULL)
            .put("IS TRUE", Function.IS_TRUE)
            .put("IS FALSE", Function.IS_FALSE)
            .put("IS DISTINCT FROM", Function.IS_DISTINCT)
            .put("BETWEEN ASYMMETRIC", Function.BETWEEN)
            .put("SIMILAR TO", Function.SIMILAR)
            .put("RLIKE", Function.REGEXP_LIKE)
            .put("ITEM", Function.ELEMENT)
            .put("IFNULL", Function.COALESCE)
            .put("NVL", Function.COALESCE)
            .put("POW", Function.POWER)
            .put("TRUNC", Function.TRUNCATE)
            .put("DATE_TRUNC", Function.FLOOR_TIME)
            .put("CEILING", Function.CEIL)
            .put("LENGTH", Function.CHAR_LENGTH)
            .put("CHARACTER_LENGTH", Function.CHAR_LENGTH)
            .put("SUBSTR", Function.SUBSTRING)
            .put("TIMESTAMPDIFF", Function.TIMESTAMP_DIFF)
            .buildOrThrow();

    private static final Set<String> AGGREGATES = Set.of(
            "COUNT",
            "SUM",
            "AVG",
            "MIN",
            "MAX",
            "EVERY",
            "STDDEV",
            "VARIANCE",
            "LISTAGG",
            "OVER",
            "FILTER",
            "WITHIN GROUP");
    private static final Set<String> CHANGING = Set.of(
            "CURRENT_TIMESTAMP",
            "CURRENT_DATE",
            "CURRENT_TIME",
            "LOCALTIMESTAMP",
            "LOCALTIME",
            "NOW",
            "SYSDATE",
            "RAND",
            "RAND_INTEGER",
            "RANDOM",
            "UUID");

    /** For the functions of other dialects. */
    private static final Map<String, String> INSTEAD = ImmutableMap.<String, String>builder()
            .put("TO_CHAR", "DATE_FORMAT(t, 'yyyy-MM-dd')")
            .put("DATE_PART", "EXTRACT(unit FROM t)")
            .put("DATEDIFF", "TIMESTAMPDIFF(unit, from, to)")
            .put("TO_TIMESTAMP_LTZ", "TIMESTAMP_MILLIS(n) or TIMESTAMP_SECONDS(n)")
            .put("FROM_UNIXTIME", "TIMESTAMP_SECONDS(n) or TIMESTAMP_MILLIS(n)")
            .put("UNIX_TIMESTAMP", "UNIX_SECONDS(t) or UNIX_MILLIS(t)")
            .put("PROCTIME", "the event time, or no ORDER BY for the order of arrival")
            .put("LATEST_BY_OFFSET", "ARG_MAX(value, time)")
            .put("EARLIEST_BY_OFFSET", "ARG_MIN(value, time)")
            .put("COLLECT", "ARRAY_AGG(x)")
            .put("COLLECT_LIST", "ARRAY_AGG(x)")
            .put("EXPLODE", "FROM stream, UNNEST(array) AS element")
            .put("ARRAY_LENGTH", "CARDINALITY(array)")
            .put("SPLIT_INDEX", "SPLIT_PART(s, delimiter, n), which counts from 1")
            .put("STRPOS", "POSITION(t IN s)")
            .put("INSTR", "POSITION(t IN s)")
            .put("LOCATE", "POSITION(t IN s)")
            .buildOrThrow();

    private Vocabulary() {}

    /** By the upper-case name of a function, or Calcite's name of an operator. */
    static Optional<Function> function(String name) {
        return Optional.ofNullable(FUNCTIONS.get(name));
    }

    /** Whether the upper-case name is that of a clock or a source of chance. */
    public static boolean isChanging(String name) {
        return CHANGING.contains(name);
    }

    public static String whyNotChanging(String name) {
        return name + " is not allowed, because the result must depend on the message alone.";
    }

    static String whyNot(SqlCall call, String name) {
        SqlOperator operator = call.getOperator();
        if (call.isA(SqlKind.QUERY) || call.getKind() == SqlKind.EXISTS) {
            return "A subquery is not allowed: an expression sees one message at a time.";
        }
        if (operator.isAggregator() || AGGREGATES.contains(name)) {
            return name + " is an aggregate, but an expression sees one message at a time.";
        }
        if (call.getFunctionQuantifier() != null) {
            return "DISTINCT and ALL belong to aggregates.";
        }
        if (isChanging(name)) {
            return whyNotChanging(name);
        }
        if (operator instanceof SqlQuantifyOperator) {
            return "ANY, SOME and ALL are not supported. Use IN, or ARRAY_CONTAINS(array, value).";
        }
        if (name.startsWith("JSON_")) {
            return Refusal.excerpt(name) + " is not supported. A field is written payload.a.b.";
        }
        if (INSTEAD.containsKey(name)) {
            return name + " is not supported. Use " + INSTEAD.get(name) + ".";
        }
        return operator instanceof SqlUnresolvedFunction
                ? "Unknown function " + Refusal.excerpt(name) + "."
                : name + " is not supported.";
    }
}
