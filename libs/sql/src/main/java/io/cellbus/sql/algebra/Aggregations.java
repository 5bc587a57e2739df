package io.cellbus.sql.algebra;

import io.cellbus.api.stored.AggregateCall;
import io.cellbus.api.stored.AggregateCall.Function;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Types;
import java.util.List;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Optionality;

/** The engine's aggregates as Calcite's. Only COUNT is Calcite's own, which must know that it is 0 over no rows. */
public final class Aggregations {
    private static final int NO_FILTER = -1;

    private Aggregations() {}

    /** Of a call whose first argument has this type. */
    public static Term.Type resultType(Function function, Term.Type argument) {
        return switch (function) {
            case COUNT -> Term.Type.INTEGER;
            case SUM -> argument == Term.Type.INTEGER || argument == Term.Type.DOUBLE ? argument : Term.Type.DECIMAL;
            case AVG -> argument == Term.Type.DOUBLE ? argument : Term.Type.DECIMAL;
            case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> Term.Type.DOUBLE;
            case ARRAY_AGG -> Term.Type.JSON;
            default -> argument;
        };
    }

    public static org.apache.calcite.rel.core.AggregateCall toCalcite(AggregateCall call, Types types) {
        boolean counts = call.getFunction() == Function.COUNT;
        return org.apache.calcite.rel.core.AggregateCall.create(
                SqlParserPos.ZERO,
                counts ? SqlStdOperatorTable.COUNT : new Opaque(call.getFunction()),
                call.getDistinct(),
                false,
                false,
                List.of(),
                call.getArgumentsList(),
                call.hasFilter() ? call.getFilter() : NO_FILTER,
                null,
                RelCollations.EMPTY,
                types.createTypeWithNullability(types.of(call.getType()), !counts),
                null);
    }

    public static AggregateCall toPlan(org.apache.calcite.rel.core.AggregateCall call) {
        AggregateCall.Builder stored = AggregateCall.newBuilder()
                .setFunction(Function.valueOf(call.getAggregation().getName()))
                .addAllArguments(call.getArgList())
                .setDistinct(call.isDistinct())
                .setType(Types.evaluatedAs(call.getType()));
        if (call.hasFilter()) {
            stored.setFilter(call.filterArg);
        }
        return stored.build();
    }

    private static final class Opaque extends SqlAggFunction {
        Opaque(Function function) {
            super(
                    function.name(),
                    null,
                    SqlKind.OTHER_FUNCTION,
                    call -> ((Types) call.getTypeFactory())
                            .of(resultType(function, Types.evaluatedAs(call.getOperandType(0)))),
                    null,
                    null,
                    SqlFunctionCategory.SYSTEM,
                    false,
                    false,
                    Optionality.FORBIDDEN);
        }
    }
}
