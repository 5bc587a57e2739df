package io.cellbus.sql.scalar;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.sql.syntax.Refusal;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Builds row expressions from the inside out. Like {@link Validator}, it puts each call to the evaluator alone. */
public final class Calls {
    private static final RexTranslator TRANSLATOR = new RexTranslator(RexTranslator::input);

    private final Types types;
    private final RexBuilder builder;
    private final RexConverter converter;

    public Calls(Types types) {
        this.types = types;
        this.builder = new RexBuilder(types);
        this.converter = new RexConverter(types);
    }

    public RexNode literal(SqlLiteral literal) {
        return converter.literal(literal);
    }

    public RexNode of(Term.Function function, SqlParserPos place, RexNode... operands) {
        return of(Operators.of(function), List.of(operands), place);
    }

    public RexNode of(SqlOperator operator, List<RexNode> operands, SqlParserPos place) {
        Term.Type type = check(types.createUnknownType(), operator, operands, place);
        return builder.makeCall(place, types.of(type), operator, operands);
    }

    public RexNode cast(RexNode value, RelDataType target, SqlParserPos place) {
        check(target, SqlStdOperatorTable.CAST, List.of(value), place);
        return builder.makeCall(place, target, SqlStdOperatorTable.CAST, List.of(value));
    }

    /** The value itself if it has the type. */
    public RexNode as(RexNode value, Term.Type type, SqlParserPos place) {
        return typeOf(value) == type ? value : cast(value, types.of(type), place);
    }

    public static Term.Type typeOf(RexNode value) {
        return Types.evaluatedAs(value.getType());
    }

    public static boolean isConstant(RexNode value) {
        return value instanceof RexLiteral
                || (value instanceof RexCall call && call.getOperands().stream().allMatch(Calls::isConstant));
    }

    /** Of a call whose operands are constants and columns. */
    static Term.Type typeAlone(RexNode call, SqlParserPos place) {
        try {
            return ExpressionTrees.typeOf(TRANSLATOR.translate(call));
        } catch (CellbusException e) {
            throw Refusal.at(place, e.problem().getDetail());
        }
    }

    private Term.Type check(RelDataType type, SqlOperator operator, List<RexNode> operands, SqlParserPos place) {
        List<RexNode> alone = operands.stream()
                .map(operand -> isConstant(operand) ? operand : new RexInputRef(0, operand.getType()))
                .toList();
        return typeAlone(builder.makeCall(place, type, operator, alone), place);
    }
}
