package io.cellbus.sql.syntax;

import io.cellbus.api.CellbusException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/** Words a syntax error, with the fix if it is a common slip. */
final class Slips {
    private static final Set<String> TESTS =
            Set.of("=", "<>", "!=", "<", "<=", ">", ">=", "IS", "IN", "LIKE", "ILIKE", "RLIKE", "SIMILAR", "BETWEEN");

    private Slips() {}

    /** Whether the token makes a condition of what is beside it. */
    static boolean isTest(Token token) {
        return token.kind != SqlParserImplConstants.IDENTIFIER && TESTS.contains(upper(token));
    }

    /** No token starts with it. */
    static String ofCharacter(int character) {
        return switch (character) {
            case '=' -> "Write = and not ==.";
            case '&' -> "Write AND and not &&.";
            case '|' -> "Write OR and not |.";
            case '!' -> "Write NOT and not !.";
            case '-' -> "A field is written payload.a or payload['a'], and not with ->.";
            case ':' -> "Syntax error at \":\". A cast is written CAST(x AS type).";
            case '~' -> "Write REGEXP_LIKE(text, pattern) and not ~.";
            case '/' -> "This comment has no closing */.";
            case '\'' -> "This text has no closing quote. A quote inside text is written twice: 'it''s'.";
            case '"' -> "This name has no closing quote.";
            case '`' -> "Text goes in single quotes, and an odd name in brackets: payload['odd name'].";
            case '\u2018', '\u2019', '\u201C', '\u201D' -> "This is a curly quote. Text goes in straight ones: 'text'.";
            default ->
                Character.isISOControl(character) || Character.getType(character) == Character.FORMAT
                        ? "Syntax error at the invisible character U+%04X.".formatted(character)
                        : "Syntax error at \"" + Character.toString(character) + "\".";
        };
    }

    /** The grammar has no place for the token. */
    static CellbusException ofToken(List<Token> tokens, int index, boolean ofQuery) {
        Token token = tokens.get(index);
        if (index >= 2 && tokens.get(index - 2).kind == SqlParserImplConstants.INTERVAL) {
            return Refusal.at(
                    token,
                    "An interval's unit follows its number, as in INTERVAL '1' DAY, and is one from YEAR to SECOND.");
        }
        if (index >= 1 && tokens.get(index - 1).kind == SqlParserImplConstants.IN) {
            return Refusal.at(
                    token, "IN takes a list in parentheses. To search an array, use ARRAY_CONTAINS(array, value).");
        }
        if (token.kind == SqlParserImplConstants.EOF) {
            return Refusal.at(token, index == 0 ? "The SQL is empty." : "The SQL ends too early" + unclosed(tokens));
        }
        if (ofQuery) {
            return inQuery(tokens, index);
        }
        if (index == 0 && (token.kind == SqlParserImplConstants.WHERE || token.kind == SqlParserImplConstants.SELECT)) {
            return Refusal.at(token, "Give only the condition, without SELECT or WHERE.");
        }
        // Some keywords can begin an operand, and then the token after them is the one out of place.
        for (int near = Math.max(index - 1, 0); near <= index && near + 1 < tokens.size(); near++) {
            Token word = tokens.get(near);
            if (startsOperand(tokens, near) && isKeyword(word) && followsAField(tokens.get(near + 1))) {
                return Refusal.at(
                        word,
                        "Syntax error at the keyword " + upper(word) + ". A field of the payload is written payload."
                                + word.image + ".");
            }
        }
        return unexpected(token, "");
    }

    private static CellbusException inQuery(List<Token> tokens, int index) {
        Token token = tokens.get(index);
        Token before = tokens.get(Math.max(index - 1, 0));
        if (token.kind == SqlParserImplConstants.MINUS && before.kind == SqlParserImplConstants.IDENTIFIER) {
            return unexpected(token, " A name with a hyphen goes in double quotes.");
        }
        if (token.kind == SqlParserImplConstants.QUOTED_STRING
                && Set.of("AS", "FROM", "JOIN").contains(upper(before))) {
            return unexpected(token, " A name goes in double quotes.");
        }
        if (token.kind == SqlParserImplConstants.FROM && before.kind == SqlParserImplConstants.COMMA) {
            return unexpected(token, " A comma stands before it.");
        }
        for (int near = index; near >= Math.max(index - 1, 0); near--) {
            Token word = tokens.get(near);
            if (isKeyword(word) && (followsAField(tokens.get(near + 1)) || endsItem(tokens.get(near + 1)))) {
                return unexpected(
                        token, " If the keyword " + upper(word) + " is meant as a name, put it in double quotes.");
            }
        }
        return unexpected(token, "");
    }

    private static boolean endsItem(Token token) {
        return token.kind == SqlParserImplConstants.EOF
                || Set.of(",", ")", "AS", "FROM").contains(upper(token));
    }

    private static CellbusException unexpected(Token token, String hint) {
        return Refusal.at(token, "Syntax error at \"" + Refusal.excerpt(token.image) + "\"." + hint);
    }

    private static String unclosed(List<Token> tokens) {
        long opened = tokens.stream()
                .filter(token -> token.kind == SqlParserImplConstants.LPAREN)
                .count();
        long closed = tokens.stream()
                .filter(token -> token.kind == SqlParserImplConstants.RPAREN)
                .count();
        return opened > closed ? ": a parenthesis is still open." : ".";
    }

    private static boolean startsOperand(List<Token> tokens, int index) {
        return index == 0
                || tokens.get(index - 1).kind == SqlParserImplConstants.LPAREN
                || Set.of("AND", "OR", "NOT", "WHEN").contains(upper(tokens.get(index - 1)));
    }

    private static boolean followsAField(Token token) {
        return isTest(token)
                || token.kind == SqlParserImplConstants.DOT
                || token.kind == SqlParserImplConstants.LBRACKET;
    }

    private static boolean isKeyword(Token token) {
        return token.kind != SqlParserImplConstants.IDENTIFIER
                && token.image.matches("[A-Za-z_]+")
                && !Set.of("KEY", "AND", "OR", "NOT", "NULL", "TRUE", "FALSE").contains(upper(token));
    }

    private static String upper(Token token) {
        return token.image.toUpperCase(Locale.ROOT);
    }
}
