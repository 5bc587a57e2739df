package io.cellbus.sql.scalar;

import com.google.common.collect.Lists;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Rewrites SQL's many forms of syntax as plain calls of {@link Operators}, and refuses those that the evaluator lacks.
 * Unlike Calcite's own rewrites, it never repeats an operand or adds a cast. Later stages can recurse freely, because
 * what comes out is bounded in depth and size.
 */
public final class Normalizer {
    private static final Set<String> UNIT_FUNCTIONS =
            Set.of("YEAR", "QUARTER", "MONTH", "WEEK", "HOUR", "MINUTE", "SECOND");
    private static final Set<Function> CHAINED = EnumSet.of(Function.AND, Function.OR, Function.CONCAT);
    private static final int INTERVAL_CHARS = 40;
    private static final int NODE_SIZE = 16;
    /** Text within the limits can still grow: the parser repeats the x of CASE x, and 1e300 is written out. */
    private static final int MAX_SIZE = 4 * SqlLimits.CHARACTERS;

    private final Predicate<SqlNode> kept;
    private int depth;
    private int size;

    private Normalizer(Predicate<SqlNode> kept) {
        this.kept = kept;
    }

    public static SqlNode normalize(SqlNode expression) {
        return new Normalizer(_ -> false).rewrite(expression);
    }

    /** Leaves the parts that only a query has as they are, and reports the size of the rest. */
    public static SqlNode normalize(SqlNode expression, Predicate<SqlNode> kept, IntConsumer size) {
        Normalizer normalizer = new Normalizer(kept);
        SqlNode normalized = normalizer.rewrite(expression);
        size.accept(normalizer.size);
        return normalized;
    }

    private SqlNode rewrite(SqlNode node) {
        SqlParserPos place = node.getParserPosition();
        size += NODE_SIZE + characters(node);
        if (size > MAX_SIZE) {
            throw Refusal.at(place, "The expression is too large when written out. Each WHEN repeats the x of CASE x.");
        }
        int levels = node instanceof SqlIdentifier name ? name.names.size() : 1;
        depth += levels;
        if (depth > SqlLimits.DEPTH) {
            throw Refusal.at(place, "Operations nest more than " + SqlLimits.DEPTH + " deep.");
        }
        SqlNode rewritten = switch (node) {
            case SqlNode _ when kept.test(node) -> node;
            case SqlCall call -> call(call);
            case SqlIdentifier name -> name(name);
            case SqlUnknownLiteral typed -> typedLiteral(typed);
            case SqlIntervalLiteral interval
            when characters(interval) > INTERVAL_CHARS -> throw Refusal.at(place, "This interval has too many digits.");
            case SqlLiteral literal -> literal;
            case SqlIntervalQualifier unit ->
                text(unit.timeFrameName == null ? unit.getStartUnit().name() : upper(unit.timeFrameName), place);
            default -> throw Refusal.at(place, "This is not a value.");
        };
        depth -= levels;
        return rewritten;
    }

    private static int characters(SqlNode node) {
        return switch (node) {
            case SqlIdentifier name ->
                name.names.stream().mapToInt(String::length).sum();
            case SqlCharStringLiteral text -> text.getValueAs(String.class).length();
            case SqlUnknownLiteral typed -> typed.getValue().length();
            case SqlNumericLiteral number -> number.getValueAs(BigDecimal.class).precision();
            case SqlIntervalLiteral interval ->
                interval.getValueAs(SqlIntervalLiteral.IntervalValue.class)
                        .getIntervalLiteral()
                        .length();
            default -> 0;
        };
    }

    private static SqlNode name(SqlIdentifier name) {
        String first = upper(name.names.getFirst());
        if (name.isSimple() && !name.isComponentQuoted(0) && Vocabulary.isChanging(first)) {
            throw Refusal.at(name.getParserPosition(), Vocabulary.whyNotChanging(first));
        }
        return name;
    }

    /** As a cast, TIMESTAMP '...' takes ISO 8601 and keeps its microseconds. */
    private static SqlNode typedLiteral(SqlUnknownLiteral literal) {
        SqlParserPos place = literal.getParserPosition();
        SqlTypeName type = switch (literal.tag) {
            case "DATE" -> SqlTypeName.DATE;
            case "TIMESTAMP" -> SqlTypeName.TIMESTAMP;
            default -> throw Refusal.at(place, "The type " + literal.tag + " is not supported.");
        };
        SqlNode target = new SqlDataTypeSpec(new SqlBasicTypeNameSpec(type, place), place);
        return plain(SqlStdOperatorTable.CAST, List.of(text(literal.getValue(), place), target), place);
    }

    private SqlNode call(SqlCall call) {
        SqlParserPos place = call.getParserPosition();
        if (call.getFunctionQuantifier() == null) {
            Optional<SqlNode> special =
                    specialForm(call).or(() -> new Shorthands(call, this::rewrite).expand(nameOf(call.getOperator())));
            if (special.isPresent()) {
                return special.get();
            }
        }
        String name = nameOf(call.getOperator());
        if (UNIT_FUNCTIONS.contains(name) && call.operandCount() == 1) {
            return of(Function.EXTRACT, List.of(text(name, place), rewrite(call.operand(0))), place);
        }
        String positive = name.replace("NOT ", "");
        Function function = Vocabulary.function(positive)
                .filter(known -> call.getFunctionQuantifier() == null)
                .orElseThrow(() -> Refusal.at(
                        call.getOperator() instanceof SqlUnresolvedFunction unknown
                                ? unknown.getNameAsId().getParserPosition()
                                : place,
                        Vocabulary.whyNot(call, name)));
        SqlNode rewritten = function(function, call);
        return positive.equals(name) ? rewritten : of(Function.NOT, List.of(rewritten), place);
    }

    /** A quoted name keeps its quotes, so that "IN"(x) cannot pass for an operator. */
    private static String nameOf(SqlOperator operator) {
        if (!(operator instanceof SqlUnresolvedFunction)) {
            return operator.getName();
        }
        SqlIdentifier written = operator.getNameAsId();
        String name = upper(String.join(".", written.names));
        return written.isComponentQuoted(0) ? '"' + name + '"' : name;
    }

    private Optional<SqlNode> specialForm(SqlCall call) {
        SqlParserPos place = call.getParserPosition();
        return Optional.ofNullable(
                switch (call.getKind()) {
                    case PLUS_PREFIX -> of(Function.MULTIPLY, List.of(rewrite(call.operand(0)), one(place)), place);
                    case MINUS_PREFIX -> of(Function.NEGATE, rewriteAll(call.getOperandList()), place);
                    // A cast that fails is NULL, as these ask.
                    case CAST, SAFE_CAST -> cast(call);
                    case DOT -> field(call);
                    case MINUS -> {
                        if (call.getOperator().equals(SqlStdOperatorTable.MINUS_DATE)) {
                            throw Refusal.at(place, "A difference takes no unit. Use TIMESTAMPDIFF(unit, from, to).");
                        }
                        yield null;
                    }
                    case INTERVAL -> {
                        if (call.operand(0) instanceof SqlNumericLiteral count && count.isInteger()) {
                            yield rewrite(SqlLiteral.createInterval(1, count.toValue(), call.operand(1), place));
                        }
                        SqlNode unit = SqlLiteral.createInterval(1, "1", call.operand(1), place);
                        yield of(Function.MULTIPLY, List.of(unit, rewrite(call.operand(0))), place);
                    }
                    default -> null;
                });
    }

    private SqlNode cast(SqlCall call) {
        if (call.operandCount() != 2 || !(call.operand(1) instanceof SqlDataTypeSpec type)) {
            throw Refusal.at(call.getParserPosition(), "CAST takes neither a FORMAT nor an interval type.");
        }
        return plain(SqlStdOperatorTable.CAST, List.of(rewrite(call.operand(0)), type), call.getParserPosition());
    }

    private SqlNode field(SqlCall call) {
        if (!(call.operand(1) instanceof SqlIdentifier name)) {
            throw Refusal.at(call.operand(1).getParserPosition(), "A value has no methods.");
        }
        SqlNode step = rewrite(text(name.getSimple(), name.getParserPosition()));
        return plain(Operators.FIELD, List.of(rewrite(call.operand(0)), step), call.getParserPosition());
    }

    private SqlNode function(Function function, SqlCall call) {
        SqlParserPos place = call.getParserPosition();

        if (CHAINED.contains(function) && call.getOperator() instanceof SqlBinaryOperator) {
            return of(function, rewriteAll(chain(call)), place);
        }
        if (call instanceof SqlCase cases) {
            List<SqlNode> branches = new ArrayList<>();
            for (int i = 0; i < cases.getWhenOperands().size(); i++) {
                branches.add(rewrite(cases.getWhenOperands().get(i)));
                branches.add(rewrite(cases.getThenOperands().get(i)));
            }
            branches.add(rewrite(Objects.requireNonNull(cases.getElseOperand())));
            return of(function, branches, place);
        }
        if (function == Function.IN && call.operand(1) instanceof SqlNodeList list) {
            return of(function, rewriteAll(Lists.asList(call.operand(0), list.toArray(SqlNode[]::new))), place);
        }
        if (call.getKind() == SqlKind.TRIM) {
            Function side = switch (call.<SqlLiteral>operand(0).getValueAs(SqlTrimFunction.Flag.class)) {
                case BOTH -> Function.TRIM;
                case LEADING -> Function.LTRIM;
                case TRAILING -> Function.RTRIM;
            };
            return of(side, rewriteAll(List.of(call.operand(2), call.operand(1))), place);
        }
        List<SqlNode> operands = rewriteAll(call.getOperandList());
        if (operands.size() == 2 && (function == Function.FLOOR || function == Function.CEIL)) {
            return of(
                    function == Function.FLOOR ? Function.FLOOR_TIME : Function.CEIL_TIME, operands.reversed(), place);
        }
        return of(function, operands, place);
    }

    /** The operands of a OR b OR c, which the parser nests too deeply to recurse into. */
    public static List<SqlNode> chain(SqlCall call) {
        List<SqlNode> operands = new ArrayList<>();
        Deque<SqlNode> pending = new ArrayDeque<>(List.of(call));
        while (!pending.isEmpty()) {
            SqlNode next = pending.pop();
            if (next instanceof SqlCall link && link.getOperator().equals(call.getOperator())) {
                link.getOperandList().reversed().forEach(pending::push);
            } else {
                operands.add(next);
            }
        }
        return operands;
    }

    private List<SqlNode> rewriteAll(List<SqlNode> nodes) {
        return Lists.newArrayList(Lists.transform(nodes, this::rewrite));
    }

    private static SqlNode of(Function function, List<SqlNode> operands, SqlParserPos place) {
        return plain(Operators.of(function), operands, place);
    }

    private static SqlNode plain(SqlOperator operator, List<SqlNode> operands, SqlParserPos place) {
        return new SqlBasicCall(operator, operands, place);
    }

    private static SqlNode text(String value, SqlParserPos place) {
        return SqlLiteral.createCharString(value, place);
    }

    private static SqlNode one(SqlParserPos place) {
        return SqlLiteral.createExactNumeric("1", place);
    }

    private static String upper(String name) {
        return name.toUpperCase(Locale.ROOT);
    }
}
