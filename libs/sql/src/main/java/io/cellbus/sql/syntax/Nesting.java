package io.cellbus.sql.syntax;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AND;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BETWEEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CASE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CONCAT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DISTINCT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ELSE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.END;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FOR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FROM;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.HAVING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.OR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.POSITION;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUALIFY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.THEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHERE;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.sql.parser.impl.Token;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Calcite's parser shallow and quick. It recurses at each bracket and each LIKE, and its time grows with the cube
 * of a run of operators. So this bounds both, and breaks a chain of AND and OR into short runs with parentheses.
 */
final class Nesting {
    private static final int NO_CHAIN = -1;

    private final List<Token> tokens;
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level(new Token(), 0);
    /** The operators of the runs that have not ended, at all levels. */
    private int inARow;

    Nesting(List<Token> tokens) {
        this.tokens = tokens;
    }

    void countOperator(Token token) {
        if (++inARow > SqlLimits.OPERATORS_IN_A_ROW) {
            throw Refusal.at(
                    token,
                    "More than " + SqlLimits.OPERATORS_IN_A_ROW
                            + " operators follow one another without an AND or an OR.");
        }
    }

    void append(Token token) {
        switch (token.kind) {
            case LPAREN, LBRACKET, CASE -> open(token);
            case RPAREN, RBRACKET, END -> close();
            case COMMA, WHEN, THEN, ELSE, FROM, FOR, SELECT, JOIN, ON, WHERE, BY, HAVING, QUALIFY -> endChain(token);
            case BETWEEN -> level.openBetweens++;
            case AND, OR -> connect(token);

            case IN -> {
                // The grammar takes no brackets or operators in the x of POSITION(x IN y), but does in f(x, y).
                if (level.before.kind == POSITION) {
                    level.before.kind = IDENTIFIER;
                    token.kind = COMMA;
                    token.image = ",";
                }
            }
            default -> {}
        }
        refuseBarsForOr(token);
        tokens.add(token);
    }

    /** a = 1 || b = 2 is valid SQL, and means (a = (1 || b)) = 2. */
    private void refuseBarsForOr(Token token) {
        if (Slips.isTest(token)) {
            if (level.barsAfterTest != null) {
                throw Refusal.at(level.barsAfterTest, "Write OR and not ||, which joins text.");
            }
            level.hasTest = true;
        } else if (token.kind == CONCAT && level.hasTest) {
            level.barsAfterTest = token;
        }
    }

    private void open(Token token) {

        outer.push(level);
        level = new Level(tokens.isEmpty() ? token : tokens.getLast(), inARow);
        if (outer.size() > SqlLimits.DEPTH) {
            throw Refusal.at(token, "Brackets and CASE nest more than " + SqlLimits.DEPTH + " deep.");
        }
    }

    private void close() {
        if (!outer.isEmpty()) {
            inARow = level.inARowAtStart;
            level = outer.pop();
        }
    }

    /** What stands between two of AND and OR binds tighter than either, so parentheses change nothing. */
    private void connect(Token connective) {
        if (level.openBetweens > 0) {
            level.openBetweens--;
            return;
        }
        if (level.operandStart != NO_CHAIN && level.operandStart < tokens.size()) {
            tokens.add(level.operandStart, standIn(LPAREN, tokens.get(level.operandStart)));
            tokens.add(standIn(RPAREN, connective));
        }
        startRun(tokens.size() + 1);
    }

    private void endChain(Token separator) {
        boolean inDistinctFrom = separator.kind == FROM && !tokens.isEmpty() && tokens.getLast().kind == DISTINCT;
        if (!inDistinctFrom) {
            startRun(NO_CHAIN);
        }
    }

    private void startRun(int operandStart) {
        level.operandStart = operandStart;
        level.hasTest = false;
        level.barsAfterTest = null;
        inARow = level.inARowAtStart;
    }

    /** A token that an error reports as its neighbour, which the user did write. */
    private static Token standIn(int kind, Token neighbour) {
        Token token = new Token();
        token.kind = kind;
        token.image = neighbour.image;
        token.beginLine = token.endLine = neighbour.beginLine;
        token.beginColumn = token.endColumn = neighbour.beginColumn;
        return token;
    }

    /** The inside of a bracket or a CASE. */
    private static final class Level {
        final Token before;
        final int inARowAtStart;
        /** The index of the token after the last AND or OR. */
        int operandStart = NO_CHAIN;
        /** Each has yet to meet its own AND. */
        int openBetweens;

        boolean hasTest;

        @Nullable
        Token barsAfterTest;

        Level(Token before, int inARowAtStart) {
            this.before = before;
            this.inARowAtStart = inARowAtStart;
        }
    }
}
