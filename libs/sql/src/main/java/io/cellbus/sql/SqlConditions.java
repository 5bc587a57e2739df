package io.cellbus.sql;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.sql.scalar.Normalizer;
import io.cellbus.sql.scalar.RexConverter;
import io.cellbus.sql.scalar.RexTranslator;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.scalar.Validator;
import io.cellbus.sql.syntax.Parser;
import io.cellbus.sql.syntax.Refusal;
import java.util.EnumSet;
import java.util.Set;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Compiles a SQL condition over one message. Any thread that may block can call it. */
public final class SqlConditions {
    private static final Set<Term.Type> MAY_BE_BOOLEAN =
            EnumSet.of(Term.Type.BOOLEAN, Term.Type.JSON, Term.Type.TYPE_UNSPECIFIED);

    private SqlConditions() {}

    /** Throws INVALID_ARGUMENT with the line, the column and the cause. */
    public static Expression compile(String sql) {
        return compile(sql, MAY_BE_BOOLEAN);
    }

    /** The same for an expression of any type. */
    public static Expression compileValue(String sql) {
        return compile(sql, EnumSet.allOf(Term.Type.class));
    }

    /** Whether a value of the type can stand as a condition. */
    public static boolean mayBeBoolean(Term.Type type) {
        return MAY_BE_BOOLEAN.contains(type);
    }

    private static Expression compile(String sql, Set<Term.Type> wanted) {
        SqlNode parsed = Parser.expression(sql);
        SqlNode normalized = Normalizer.normalize(parsed);

        MessageFields fields = new MessageFields();
        SqlNode resolved = fields.resolve(normalized);

        Types types = new Types();
        RelDataType row = fields.row(types);
        Validator validator = new Validator(types, CalciteSchema.createRootSchema(false, false));
        Term.Type type = validator.check(resolved, row);
        if (!wanted.contains(type)) {
            String hint = parsed instanceof SqlCall call && call.getOperator().equals(SqlStdOperatorTable.CONCAT)
                    ? " Write OR and not ||."
                    : "";
            throw Refusal.at(
                    parsed.getParserPosition(), "A condition must be true or false, but this is " + type + "." + hint);
        }

        RexNode converted = new RexConverter(types).convert(resolved, validator, row);
        BarePayload.requireNotText(converted, fields);
        Term translated = new RexTranslator(fields::column).translate(converted);
        try {
            return ExpressionTrees.of(translated);
        } catch (CellbusException e) {
            // What remains to refuse is the size of the whole.
            throw Refusal.at(parsed.getParserPosition(), e.problem().getDetail());
        }
    }
}
