package io.cellbus.sql.scalar;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlJsonConstructorNullClause;
import org.apache.calcite.sql.SqlJsonQueryEmptyOrErrorBehavior;
import org.apache.calcite.sql.SqlJsonQueryWrapperBehavior;
import org.apache.calcite.sql.SqlJsonValueReturning;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** The functions that stand for calls of others. */
final class Shorthands {
    private static final Map<String, String> FIELDS =
            Map.of("DAY", "DAY", "DAYOFMONTH", "DAY", "DAYOFWEEK", "DOW", "DAYOFYEAR", "DOY", "UNIX_SECONDS", "EPOCH");

    /** What the parser fills in for JSON_QUERY. */
    private static final Set<Object> DEFAULTS =
            Set.of(SqlJsonQueryWrapperBehavior.WITHOUT_ARRAY, SqlJsonQueryEmptyOrErrorBehavior.NULL);

    private final SqlCall call;
    private final SqlParserPos place;
    private final UnaryOperator<SqlNode> normalize;

    Shorthands(SqlCall call, UnaryOperator<SqlNode> normalize) {
        this.call = call;
        this.place = call.getParserPosition();
        this.normalize = normalize;
    }

    /** Takes the call's name in upper case. */
    Optional<SqlNode> expand(String name) {
        if (FIELDS.containsKey(name)) {
            return Optional.of(of(Function.EXTRACT, text(FIELDS.get(name)), only(1).getFirst()));
        }
        return Optional.ofNullable(
                switch (name) {
                    case "IF" -> of(Function.CASE, only(3));
                    case "PI" -> of(Function.ACOS, Iterables.concat(only(0), List.of(number("-1"))));
                    case "LOG2" -> logarithm(number("2"), only(1).getFirst());
                    case "LOG" -> {
                        List<SqlNode> operands = only(2);
                        yield logarithm(operands.getFirst(), operands.getLast());
                    }
                    case "TIMESTAMP_MILLIS" -> timestamp(only(1).getFirst());
                    case "TIMESTAMP_SECONDS" -> timestamp(of(Function.MULTIPLY, only(1).getFirst(), number("1000")));
                    case "TIMESTAMPADD" -> timestampAdd();
                    case "ARRAY" -> of(Function.JSON_ARRAY, Iterables.concat(List.of(flag(true)), operands(0)));
                    case "JSON_ARRAY" -> construct(Function.JSON_ARRAY);
                    case "JSON_OBJECT" -> construct(Function.JSON_OBJECT);
                    case "JSON_VALUE" -> jsonValue();
                    case "JSON_QUERY" -> follow(Function.JSON_QUERY, 2);
                    case "JSON_EXISTS" -> of(Function.NOT, of(Function.IS_NULL, follow(Function.JSON_QUERY, 2)));
                    default -> null;
                });
    }

    private SqlNode logarithm(SqlNode base, SqlNode value) {
        return of(Function.DIVIDE, of(Function.LOG10, value), of(Function.LOG10, base));
    }

    private SqlNode timestamp(SqlNode millis) {
        SqlNode type = new SqlDataTypeSpec(new SqlBasicTypeNameSpec(SqlTypeName.TIMESTAMP, place), place);
        return new SqlBasicCall(SqlStdOperatorTable.CAST, List.of(millis, type), place);
    }

    private SqlNode timestampAdd() {
        List<SqlNode> operands = only(3);
        String name = ((SqlLiteral) operands.getFirst()).getValueAs(String.class);
        SqlNode unit = switch (name) {
            case "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" -> interval("1", TimeUnit.valueOf(name));
            case "QUARTER" -> interval("3", TimeUnit.MONTH);
            case "WEEK" -> interval("7", TimeUnit.DAY);
            case "MILLISECOND" -> interval("0.001", TimeUnit.SECOND);
            default -> throw Refusal.at(place, "TIMESTAMPADD takes the units from YEAR to MILLISECOND.");
        };
        return of(Function.ADD, operands.getLast(), of(Function.MULTIPLY, unit, operands.get(1)));
    }

    private SqlNode interval(String amount, TimeUnit unit) {
        return SqlLiteral.createInterval(1, amount, new SqlIntervalQualifier(unit, null, place), place);
    }

    private SqlNode construct(Function function) {
        boolean keepsNulls = !(call.operand(0) instanceof SqlLiteral clause)
                || clause.getValue() != SqlJsonConstructorNullClause.ABSENT_ON_NULL;
        return of(function, Iterables.concat(List.of(flag(keepsNulls)), operands(1)));
    }

    private SqlNode jsonValue() {
        if (call.operandCount() >= 4
                && call.operand(2) instanceof SqlLiteral word
                && word.getValue() == SqlJsonValueReturning.RETURNING) {
            return new SqlBasicCall(
                    SqlStdOperatorTable.CAST, List.of(follow(Function.JSON_VALUE, 4), call.operand(3)), place);
        }
        return follow(Function.JSON_VALUE, 2);
    }

    private SqlNode follow(Function function, int understood) {
        if (call.getOperandList().stream().skip(understood).anyMatch(Shorthands::changesDefault)) {
            throw Refusal.at(place, "ON EMPTY, ON ERROR and WRAPPER are not supported. What is missing is NULL.");
        }
        return of(function, normalize.apply(call.operand(0)), normalize.apply(call.operand(1)));
    }

    private static boolean changesDefault(@Nullable SqlNode clause) {
        return clause != null && !(clause instanceof SqlLiteral word && DEFAULTS.contains(word.getValue()));
    }

    private List<SqlNode> only(int count) {
        if (call.operandCount() != count) {
            throw Refusal.at(
                    place,
                    call.getOperator().getName().toUpperCase(Locale.ROOT) + " takes " + count
                            + (count == 1 ? " argument." : " arguments."));
        }
        return operands(0);
    }

    private List<SqlNode> operands(int first) {
        return call.getOperandList().stream().skip(first).map(normalize).toList();
    }

    private SqlNode of(Function function, SqlNode... operands) {
        return of(function, List.of(operands));
    }

    private SqlNode of(Function function, Iterable<SqlNode> operands) {
        return new SqlBasicCall(Operators.of(function), ImmutableList.copyOf(operands), place);
    }

    private SqlNode text(String value) {
        return SqlLiteral.createCharString(value, place);
    }

    private SqlNode number(String digits) {
        return SqlLiteral.createExactNumeric(digits, place);
    }

    private SqlNode flag(boolean value) {
        return SqlLiteral.createBoolean(value, place);
    }
}
