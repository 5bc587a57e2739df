package io.cellbus.sql.scalar;

import io.cellbus.api.stored.Term;
import io.cellbus.sql.syntax.Refusal;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/**
 * Calcite's validator, with the evaluator as the one authority on scalar calls. Each call is put to the evaluator
 * alone, innermost first, so a mismatch, a bad pattern or a bad constant is refused at its own place in the text.
 */
public final class Validator extends SqlValidatorImpl {
    private final Types types;
    private final RexConverter converter;
    private final IdentityHashMap<SqlNode, RexNode> constants = new IdentityHashMap<>();

    public Validator(Types types, CalciteSchema schema) {
        super(
                Operators.table(),
                new CalciteCatalogReader(
                        schema,
                        List.of(),
                        types,
                        CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false")),
                types,
                SqlValidator.Config.DEFAULT.withCallRewrite(false).withTypeCoercionEnabled(false));
        this.types = types;
        this.converter = new RexConverter(types);
    }

    /** The type of a normalized expression, whose names are the columns of the row. */
    public Term.Type check(SqlNode expression, RelDataType row) {
        Map<String, RelDataType> columns = new HashMap<>();
        row.getFieldList().forEach(column -> columns.put(column.getName(), column.getType()));
        try {
            return Types.evaluatedAs(getValidatedNodeType(validateParameterizedExpression(expression, columns)));
        } catch (CalciteContextException e) {
            throw Refusal.of(e);
        }
    }

    @Override
    public void validateCall(SqlCall call, SqlValidatorScope scope) {
        if (Operators.isScalar(call.getOperator())) {
            deriveType(scope, call);
        } else {
            super.validateCall(call, scope);
        }
    }

    @Override
    public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
        RelDataType type = getValidatedNodeTypeIfKnown(node);
        if (type != null) {
            return type;
        }
        if (node instanceof SqlLiteral literal) {
            RexNode constant = converter.literal(literal);
            constants.put(node, constant);
            type = constant.getType();
        } else if (node instanceof SqlCall call && Operators.isScalar(call.getOperator())) {
            type = scalarType(scope, call);
        } else {
            return super.deriveType(scope, node);
        }
        setValidatedNodeType(node, type);
        return type;
    }

    private RelDataType scalarType(SqlValidatorScope scope, SqlCall call) {
        RelDataType target = call.getKind() == SqlKind.CAST ? types.written(call.operand(1)) : null;
        // An operand that is not constant stands as a column of its type.
        RexCall alone = (RexCall) converter.call(call, target == null ? unknownType : target, operand -> {
            RelDataType type = deriveType(scope, operand);
            return constants.getOrDefault(operand, new RexInputRef(0, type));
        });
        Term.Type type = Calls.typeAlone(alone, call.getParserPosition());
        if (alone.getOperands().stream().noneMatch(RexInputRef.class::isInstance)) {
            constants.put(call, alone);
        }
        return target == null ? types.of(type) : target;
    }
}
