package io.cellbus.expr.function;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Operation;
import java.util.List;

/** Builds the operation for each call of one expression. */
public final class Functions {
    private final Conversions conversions;
    private final PatternFunctions patterns = new PatternFunctions();

    public Functions(Conversions conversions) {
        this.conversions = conversions;
    }

    public Operation build(Term.Function function, List<Operation> values, int depth) {
        Arguments arguments = new Arguments(function, values, conversions, depth);
        return switch (function) {
            case AND, OR, NOT, IS_NULL, IS_TRUE, IS_FALSE, CASE, COALESCE, NULLIF -> LogicFunctions.build(arguments);
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> OrderFunctions.compare(arguments);
            case IS_DISTINCT, IN, BETWEEN, GREATEST, LEAST -> OrderFunctions.build(arguments);
            case ADD, SUBTRACT, MULTIPLY, NEGATE ->
                TimeArithmetic.applies(arguments) ? TimeArithmetic.build(arguments) : NumberFunctions.build(arguments);
            case DIVIDE, MOD, ABS, SIGN, FLOOR, CEIL, ROUND, TRUNCATE -> NumberFunctions.build(arguments);
            case POWER, ATAN2, SQRT, EXP, LN, LOG10, SIN, COS, TAN, ASIN, ACOS, ATAN, DEGREES, RADIANS ->
                NumberFunctions.ofDoubles(arguments);
            case CHAR_LENGTH,
                    OCTET_LENGTH,
                    SUBSTRING,
                    LEFT,
                    RIGHT,
                    TRIM,
                    LTRIM,
                    RTRIM,
                    POSITION,
                    SPLIT_PART,
                    STARTS_WITH,
                    ENDS_WITH -> TextParts.build(arguments);
            case CONCAT, CONCAT_WS, UPPER, LOWER, REPLACE, REPEAT, LPAD, RPAD, REVERSE, MD5, SHA256 ->
                NewTexts.build(arguments);
            case LIKE, ILIKE, SIMILAR, REGEXP_LIKE, REGEXP_EXTRACT, REGEXP_REPLACE -> patterns.build(arguments);
            case EXTRACT, FLOOR_TIME, CEIL_TIME, TIMESTAMP_DIFF, UNIX_MILLIS -> TimeFunctions.build(arguments);
            case CONVERT_TZ, DATE_FORMAT, TO_TIMESTAMP -> ZoneFunctions.build(arguments);
            case SPLIT, JSON_VALUE, JSON_QUERY, JSON_ARRAY, JSON_OBJECT -> JsonFunctions.build(arguments);
            case ELEMENT, CARDINALITY, ARRAY_CONTAINS -> ArrayFunctions.build(arguments);
            case FUNCTION_UNSPECIFIED, UNRECOGNIZED ->
                throw Reason.INVALID_ARGUMENT.because("It has a function that this version does not know.");
        };
    }
}
