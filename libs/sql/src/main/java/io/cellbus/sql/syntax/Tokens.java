package io.cellbus.sql.syntax;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL;

import io.cellbus.api.CellbusException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.parser.impl.Token;

/** All the tokens of a text, checked against the limits before Calcite's parser takes the first. */
final class Tokens extends SqlParserImplTokenManager {
    private final List<Token> tokens = new ArrayList<>();
    private final Nesting nesting = new Nesting(tokens);

    private int operators;
    private int values;
    private int taken;

    /** Takes each token from the source, up to the one of kind EOF. */
    Tokens(Supplier<Token> source) {
        super(null);
        Token previous = new Token();
        do {
            Token token = source.get();
            count(token, previous);
            nesting.append(token);
            previous = token;
        } while (previous.kind != EOF);
    }

    @Override
    public Token getNextToken() {
        return tokens.get(Math.min(taken++, tokens.size() - 1));
    }

    /** Blames the furthest token that the parser looked at, since all before it could have begun something. */
    CellbusException syntaxError(boolean ofQuery) {
        return Slips.ofToken(tokens, Math.min(taken, tokens.size()) - 1, ofQuery);
    }

    private void count(Token token, Token previous) {
        switch (token.kind) {
            case IDENTIFIER, QUOTED_IDENTIFIER, QUOTED_STRING, UNSIGNED_INTEGER_LITERAL, DECIMAL_NUMERIC_LITERAL ->
                values++;
            case COMMA, RPAREN, RBRACKET, EOF -> {}
            // The signs in a long list of numbers are not work.
            case MINUS -> {
                if (previous.kind != COMMA) {
                    countOperator(token);
                }
            }
            default -> countOperator(token);
        }
        if (values > SqlLimits.VALUES) {
            throw Refusal.at(token, "The SQL has more than " + SqlLimits.VALUES + " values and names.");
        }
    }

    private void countOperator(Token token) {
        nesting.countOperator(token);
        if (++operators > SqlLimits.OPERATORS) {
            throw Refusal.at(
                    token,
                    "The SQL has more than " + SqlLimits.OPERATORS
                            + " operators, keywords and dots. An IN list is shorter than a chain of OR.");
        }
    }
}
