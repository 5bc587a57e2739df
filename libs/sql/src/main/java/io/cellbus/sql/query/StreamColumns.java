package io.cellbus.sql.query;

import com.google.common.base.Splitter;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.SqlConditions;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.shape.ShapeParser;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;

/** Compiles the columns that a stream declares. */
public final class StreamColumns {
    private StreamColumns() {}

    /**
     * With an empty path, the value is the payload's field with that name, in which a dot steps into an object. Throws
     * INVALID_ARGUMENT with the cause.
     */
    public static SourceColumn compile(String name, String type, String path) {
        if (name.isBlank()) {
            throw Reason.INVALID_ARGUMENT.because("A column needs a name.");
        }
        try {
            return SourceColumn.newBuilder()
                    .setName(name)
                    .setType(Types.castTo(ShapeParser.parse(type, new Types()).type()))
                    .setDeclaredType(type.strip())
                    .setTerm(path.isBlank() ? fieldNamed(name) : place(path))
                    .build();
        } catch (CellbusException e) {
            throw e.at("Column " + Refusal.excerpt(name));
        }
    }

    private static Term fieldNamed(String name) {
        Term.Path.Builder path = Term.Path.newBuilder();
        for (String step : Splitter.on('.').split(name)) {
            if (step.isEmpty() || path.getStepsCount() == SqlLimits.DEPTH) {
                throw Reason.INVALID_ARGUMENT.because("Its dots do not spell a nested field. Give it a path.");
            }
            path.addStepsBuilder().setName(step);
        }
        return Term.newBuilder().setPath(path).build();
    }

    private static Term place(String path) {
        Term term = SqlConditions.compileValue(path).getRoot();
        if (term.hasCast() && term.getArguments(0).hasPart() && term.getCast().getType() == Term.Type.TEXT) {
            return term.getArguments(0);
        }
        if (term.getArgumentsCount() > 0 || term.hasLiteral()) {
            throw Reason.INVALID_ARGUMENT.because("A path is a field, such as payload.a.b, or a header, the key or the"
                    + " subject. Compute other values in a query.");
        }
        return term;
    }
}
