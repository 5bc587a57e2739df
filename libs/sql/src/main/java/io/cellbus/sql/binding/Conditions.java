package io.cellbus.sql.binding;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.SqlConditions;
import io.cellbus.sql.scalar.Calls;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/** Puts a condition in the form that planning takes apart: BOOLEAN terms joined by AND. */
public final class Conditions {
    /**
     * Stands for = between two types while Calcite's rules run. They take = to be transitive, but '1' and '01' both
     * equal 1.
     */
    public static final SqlOperator MIXED_EQUALS = Operators.opaque("$MIXED_EQUALS");

    private Conditions() {}

    static RexNode bind(Expressions expressions, SqlNode written) {
        return of(expressions.scope().binder(), expressions.bind(written).rex(), written.getParserPosition());
    }

    static RexNode of(Binder binder, RexNode condition, SqlParserPos place) {
        List<RexNode> terms = new ArrayList<>();
        for (RexNode term : RelOptUtil.conjunctions(condition)) {
            if (term instanceof RexCall call && call.getOperator().equals(Operators.of(Function.BETWEEN))) {
                List<RexNode> operands = call.getOperands();
                terms.add(binder.calls().of(Function.GREATER_OR_EQUAL, place, operands.get(0), operands.get(1)));
                terms.add(binder.calls().of(Function.LESS_OR_EQUAL, place, operands.get(0), operands.get(2)));
            } else {
                terms.add(plannable(binder, term, place));
            }
        }
        return RexUtil.composeConjunction(binder.rex(), terms);
    }

    /** Never NULL. */
    static RexNode isTrue(Binder binder, RexNode value, SqlParserPos place) {
        Term.Type type = Calls.typeOf(value);
        if (!SqlConditions.mayBeBoolean(type)) {
            throw Refusal.at(place, "A condition must be true or false, but this is " + type + ".");
        }
        return binder.rex()
                .makeCall(
                        binder.types().createSqlType(SqlTypeName.BOOLEAN), SqlStdOperatorTable.IS_TRUE, List.of(value));
    }

    /** As a join's key, it holds for values that GROUP BY puts together. */
    static RexNode notDistinct(Binder binder, List<RexNode> pair) {
        return binder.rex()
                .makeCall(binder.types().of(Term.Type.BOOLEAN), SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, pair);
    }

    private static RexNode plannable(Binder binder, RexNode term, SqlParserPos place) {
        if (Calls.typeOf(term) != Term.Type.BOOLEAN) {
            return isTrue(binder, term, place);
        }
        if (term instanceof RexCall call && call.getKind() == SqlKind.EQUALS && !hasOneType(call)) {
            return binder.rex().makeCall(call.getType(), MIXED_EQUALS, call.getOperands());
        }
        if (term instanceof RexCall not
                && not.getKind() == SqlKind.NOT
                && not.getOperands().getFirst() instanceof RexCall distinct
                && distinct.getOperator().equals(Operators.of(Function.IS_DISTINCT))
                && hasOneType(distinct)) {
            RexNode sameGroup = notDistinct(binder, distinct.getOperands());
            // Equal arrays are one group, but to the evaluator they are distinct.
            return Calls.typeOf(distinct.getOperands().getFirst()) == Term.Type.JSON
                    ? binder.calls()
                            .of(Function.AND, place, sameGroup, binder.calls().of(Function.IS_FALSE, place, distinct))
                    : sameGroup;
        }
        return term;
    }

    private static boolean hasOneType(RexCall pair) {
        return Calls.typeOf(pair.getOperands().getFirst())
                == Calls.typeOf(pair.getOperands().getLast());
    }
}
