package io.cellbus.sql.syntax;

import io.cellbus.api.CellbusException;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.validate.SqlConformanceEnum;

/** The first stage: text to Calcite's syntax tree. Names keep their case. */
public final class Parser {
    private Parser() {}

    public static SqlNode expression(String sql) {
        return parse(new Tokens(new Lexer(sql, false)::next), false);
    }

    public static Statement query(String sql) {
        QueryTokens query = QueryTokens.of(sql);
        Tokens tokens = new Tokens(query.tokens().iterator()::next);
        try {
            return new Statement(parse(tokens, true), query.explain());
        } catch (CellbusException syntaxError) {
            throw ForeignPhrases.refusal(query.tokens()).orElse(syntaxError);
        }
    }

    private static SqlNode parse(Tokens tokens, boolean ofQuery) {
        SqlParserImpl parser = new SqlParserImpl(tokens);
        parser.setQuotedCasing(Casing.UNCHANGED);
        parser.setUnquotedCasing(Casing.UNCHANGED);
        parser.setIdentifierMaxLength(SqlLimits.CHARACTERS);
        // It allows != and %.
        parser.setConformance(SqlConformanceEnum.LENIENT);
        try {
            return ofQuery ? parser.SqlStmtEof() : parser.SqlExpressionEof();
        } catch (ParseException e) {
            throw tokens.syntaxError(ofQuery);
        } catch (CalciteContextException e) {
            throw Refusal.of(e);
        } catch (RuntimeException | AssertionError e) {
            // The grammar lets some sequences through that the code behind it rejects, with no position.
            throw Refusal.at(parser.getToken(0), "Syntax error in the expression that ends here.");
        }
    }
}
