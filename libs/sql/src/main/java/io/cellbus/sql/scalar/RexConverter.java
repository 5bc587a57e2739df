package io.cellbus.sql.scalar;

import io.cellbus.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalLiteral.IntervalValue;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.util.NlsString;

/**
 * Turns normalized syntax into Calcite's row expressions, node for node. Calcite's own conversion would cast operands
 * to a common type, fold those casts by its own rules, and cut intervals to the millisecond.
 */
public final class RexConverter {
    private static final int MICROSECOND_DIGITS = 6;

    private final RexBuilder builder;

    public RexConverter(Types types) {
        this.builder = new RexBuilder(types);
    }

    /** Converts a validated expression, whose names are the columns of the row. */
    public RexNode convert(SqlNode node, SqlValidator validator, RelDataType row) {
        return switch (node) {
            case SqlLiteral literal -> literal(literal);
            case SqlCall call ->
                call(call, validator.getValidatedNodeType(call), operand -> convert(operand, validator, row));
            default -> {
                RelDataTypeField column =
                        Objects.requireNonNull(row.getField(((SqlIdentifier) node).getSimple(), true, false));
                yield new RexInputRef(column.getIndex(), column.getType());
            }
        };
    }

    RexNode call(SqlCall call, RelDataType type, Function<SqlNode, RexNode> operands) {
        List<SqlNode> values =
                call.getKind() == SqlKind.CAST ? List.of(call.<SqlNode>operand(0)) : call.getOperandList();
        return builder.makeCall(
                call.getParserPosition(),
                type,
                call.getOperator(),
                values.stream().map(operands).toList());
    }

    RexNode literal(SqlLiteral literal) {
        return switch (literal) {
            case SqlCharStringLiteral text -> builder.makeCharLiteral(text.getValueAs(NlsString.class));
            case SqlNumericLiteral number -> number(number);
            case SqlIntervalLiteral interval -> interval(interval);
            default ->
                literal.getValue() == null
                        ? builder.makeNullLiteral(builder.getTypeFactory().createSqlType(literal.getTypeName()))
                        : builder.makeLiteral(literal.booleanValue());
        };
    }

    private RexNode number(SqlNumericLiteral literal) {
        BigDecimal value = literal.getValueAs(BigDecimal.class);
        boolean pastLong = value.scale() == 0 && value.toBigInteger().bitLength() >= Long.SIZE;
        return pastLong
                ? builder.makeExactLiteral(
                        value, builder.getTypeFactory().createSqlType(SqlTypeName.DECIMAL, value.precision(), 0))
                : builder.makeExactLiteral(value);
    }

    private RexNode interval(SqlIntervalLiteral literal) {
        IntervalValue interval = literal.getValueAs(IntervalValue.class);
        SqlIntervalQualifier unit = interval.getIntervalQualifier();
        String text = interval.getIntervalLiteral().strip();
        // The sign, then years and months, or else days, hours, minutes, seconds and milliseconds.
        int[] fields = unit.evaluateIntervalLiteral(
                text, literal.getParserPosition(), builder.getTypeFactory().getTypeSystem());
        BigDecimal amount;
        if (unit.isYearMonth()) {
            amount = BigDecimal.valueOf(12L * fields[1] + fields[2]);
        } else {
            long seconds = ((24L * fields[1] + fields[2]) * 60 + fields[3]) * 60 + fields[4];
            BigDecimal fraction =
                    text.contains(".") ? new BigDecimal("0" + text.substring(text.indexOf('.'))) : BigDecimal.ZERO;
            if (fraction.scale() > MICROSECOND_DIGITS) {
                throw Refusal.at(literal.getParserPosition(), "An interval is to the microsecond at most.");
            }
            amount = fraction.add(BigDecimal.valueOf(seconds)).movePointRight(3);
        }
        return builder.makeIntervalLiteral(fields[0] * interval.getSign() < 0 ? amount.negate() : amount, unit);
    }
}
