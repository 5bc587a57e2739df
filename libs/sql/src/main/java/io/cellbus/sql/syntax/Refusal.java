package io.cellbus.sql.syntax;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import java.util.Objects;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.Token;

/** The one form in which SQL is refused. */
public final class Refusal {
    /** For what has no one place. */
    public static final SqlParserPos START = new SqlParserPos(1, 1);

    private static final int QUOTED_CHARS = 60;

    private Refusal() {}

    public static CellbusException at(SqlParserPos place, String cause) {
        return at(place.getLineNum(), place.getColumnNum(), cause);
    }

    /** For a failure inside Calcite, whose words would tell a user nothing. */
    public static CellbusException causedBy(Throwable failure, SqlParserPos place, String cause) {
        CellbusException refusal = at(place, cause);
        refusal.addSuppressed(failure);
        return refusal;
    }

    static CellbusException at(Token token, String cause) {
        return at(token.beginLine, token.beginColumn, cause);
    }

    static CellbusException at(int line, int column, String cause) {
        return Reason.INVALID_ARGUMENT.because(cause).at("Line " + line + ", column " + column);
    }

    /** One of Calcite's own checks, in its words. */
    public static CellbusException of(CalciteContextException failure) {
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        return at(failure.getPosLine(), failure.getPosColumn(), Texts.cut(cause.getMessage() + ".", 200));
    }

    /** As much of the user's text as a cause repeats. */
    public static String excerpt(String text) {
        return Texts.cut(text, QUOTED_CHARS);
    }
}
