package io.cellbus.sql;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.Condition;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;

/** What the evaluator makes of a compiled condition. */
final class Verdicts {
    private Verdicts() {}

    /** TRUE, FALSE or NULL, and then the fault, if one was counted. */
    static String of(String sql, Message message) {
        Expression stored = throughStorage(SqlConditions.compile(sql));
        Faults faults = new Faults();
        String verdict = "TRUE";
        if (!selects(stored, message, faults)) {
            Term negated = Term.newBuilder()
                    .setFunction(Term.Function.NOT)
                    .addArguments(stored.getRoot())
                    .build();
            verdict = selects(ExpressionTrees.of(negated), message, new Faults()) ? "FALSE" : "NULL";
        }
        return verdict
                + (faults.notJson() > 0 ? ", not JSON" : "")
                + (faults.wrongType() > 0 ? ", wrong type" : "")
                + (faults.failed() > 0 ? ", failed" : "");
    }

    private static Expression throughStorage(Expression compiled) {
        try {
            return Expression.parseFrom(compiled.toByteString());
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
    }

    private static boolean selects(Expression expression, Message message, Faults faults) {
        BatchBuilder batch = new BatchBuilder(0);
        batch.add(message);
        RecordReader record = batch.build(Codec.NONE, Producer.NONE).reader();
        record.next();
        MessageRows rows = new MessageRows();
        rows.add(record);
        return Condition.of(expression).select(rows, new int[] {0}, 1, faults) == 1;
    }
}
