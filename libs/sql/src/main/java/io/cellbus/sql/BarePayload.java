package io.cellbus.sql;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Function;
import io.cellbus.sql.scalar.Operators;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Refusal;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;

/** Refuses the whole payload where text is wanted. It is JSON, so the condition would skip every message of text. */
public final class BarePayload {
    private static final Set<SqlOperator> TAKE_TEXT = operators(Function.CONCAT, Function.REGEXP_REPLACE);
    private static final Set<SqlOperator> TAKE_ONE_TYPE = operators(Function.CASE, Function.LEAST);

    private BarePayload() {}

    static void requireNotText(RexNode node, MessageFields fields) {
        if (node instanceof RexCall call) {
            requireNotText(call, operand -> operand instanceof RexInputRef column && fields.isPayload(column));
            call.getOperands().forEach(operand -> requireNotText(operand, fields));
        }
    }

    /** Looks only at the call's own operands. */
    public static void requireNotText(RexCall call, Predicate<RexNode> isPayload) {
        List<RexNode> operands = call.getOperands();
        boolean wantsText = TAKE_TEXT.contains(call.getOperator())
                || (TAKE_ONE_TYPE.contains(call.getOperator())
                        && operands.stream().anyMatch(each -> Types.evaluatedAs(each.getType()) == Term.Type.TEXT));
        if (wantsText && operands.stream().anyMatch(isPayload)) {
            throw Refusal.at(
                    call.getParserPosition(), "The payload is read as JSON. Its text is CAST(payload AS VARCHAR).");
        }
    }

    private static Set<SqlOperator> operators(Function first, Function last) {
        return EnumSet.range(first, last).stream().map(Operators::of).collect(Collectors.toUnmodifiableSet());
    }
}
