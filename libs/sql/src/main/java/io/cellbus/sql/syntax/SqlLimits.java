package io.cellbus.sql.syntax;

import io.cellbus.expr.vector.ExpressionLimits;

/** The limits on SQL text that docs/limits.md states. The evaluator has its own, on the tree. */
public final class SqlLimits {
    public static final int CHARACTERS = 256 * 1024;
    /** Of brackets, and of operations within operations. */
    public static final int DEPTH = ExpressionLimits.DEPTH;
    /** Calcite's parser takes time and stack for each, before there is a tree to measure. */
    public static final int OPERATORS = 2000;
    /** Of those, how many may follow one another with no AND, OR, comma or branch of a CASE to part them. */
    public static final int OPERATORS_IN_A_ROW = 400;
    /** Literals and names. */
    public static final int VALUES = ExpressionLimits.TERMS;
    /** On either side of a number's point. */
    public static final int DIGITS = ExpressionLimits.DIGITS;

    /** Of a query: its SELECTs, streams and windows. This and those below count each use of a WITH name. */
    public static final int RELATIONS = 400;
    /** Subqueries in expressions are joins too. */
    public static final int JOINS = 64;
    /** Of the logical plan, in which a correlated subquery repeats the rows that it is run for. */
    public static final int STEPS = 3000;
    /** Calls, casts and steps into JSON. */
    public static final int OPERATIONS = 10_000;
    /** Of a VALUES that has more than literals. */
    public static final int COMPUTED_ROWS = 1000;

    public static final int WINDOWS_OF_A_ROW = 10_000;

    private SqlLimits() {}
}
