package io.cellbus.sql.syntax;

import io.cellbus.api.CellbusException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Splits SQL into the tokens of Calcite's grammar. Calcite's own lexer takes the "order" of payload.order for a
 * keyword, lacks Hangul and other scripts in names, and reads 1e3 as an inexact number.
 */
final class Lexer {
    private static final String NAME_PART = "[\\p{L}\\p{M}\\p{N}_$]";
    private static final Pattern BLANK = Pattern.compile("(?:[\\s\\p{Z}\\uFEFF]++|--[^\\r\\n]*+|/\\*(?s:.*?)\\*/)*+");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_$]" + NAME_PART + "*+");
    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+");
    private static final Pattern BARE_DATE = Pattern.compile("\\d{4}-[01]\\d-[0-3]\\d(?!\\d)");
    private static final Pattern TEXT = Pattern.compile("'(?:[^']++|'')*+'");
    private static final Pattern QUOTED_NAME = Pattern.compile("\"(?:[^\"]++|\"\")*+\"");
    private static final Pattern BACKTICKED = Pattern.compile("`(?:[^`]++|``)++`");
    private static final Pattern SYMBOL =
            Pattern.compile("<[=>]|>=|!=|\\|\\||=(?!=)|-(?!>)|/(?!\\*)|[()\\[\\].,<>+*%]");
    /** A hyphen before a lone word. That word can only be the rest of the name, since a field starts with payload. */
    private static final Pattern HYPHENATED = Pattern.compile("-\\p{L}" + NAME_PART + "*+(?![.(\\[])");

    private static final Map<String, Integer> KEYWORDS_AND_SYMBOLS = keywordsAndSymbols();

    private final String sql;
    private final boolean ofQuery;
    private final Matcher matcher;
    private int offset;
    private int line = 1;
    private int column = 1;
    private Token previous = new Token();

    Lexer(String sql, boolean ofQuery) {
        if (sql.length() > SqlLimits.CHARACTERS) {
            throw Refusal.at(
                    1, 1, "The SQL has " + sql.length() + " characters; the limit is " + SqlLimits.CHARACTERS + ".");
        }
        this.ofQuery = ofQuery;
        this.sql = sql.startsWith("\uFEFF") ? sql.substring(1) : sql;
        this.matcher = BLANK.matcher(this.sql);
    }

    /** The last is of kind EOF. */
    List<Token> all() {
        List<Token> tokens = new ArrayList<>();
        do {
            tokens.add(next());
        } while (previous.kind != SqlParserImplConstants.EOF);
        return tokens;
    }

    /** The next token, or one of kind EOF. */
    Token next() {
        int endOfPrevious = offset;
        if (sees(BLANK)) {
            advance(matcher.end());
        }
        previous = read(offset == endOfPrevious);
        return previous;
    }

    private Token read(boolean touchesPrevious) {
        if (offset == sql.length()) {
            return take(SqlParserImplConstants.EOF, offset);
        }
        if (sees(WORD)) {
            return word();
        }
        if (sees(BARE_DATE)) {
            throw refusal("This is a subtraction. A date is written DATE '" + matcher.group() + "'.");
        }
        if (sees(NUMBER)) {
            if (touchesPrevious && sql.charAt(offset) == '.' && endsField(previous)) {
                throw refusal("An array's element is written payload.a[1], and a field that starts with a digit is"
                        + " written payload['1st'].");
            }
            return number();
        }
        if (sees(TEXT)) {
            return text();
        }
        if (sees(QUOTED_NAME)) {
            if (matcher.group().equals("\"\"")) {
                throw refusal("A name cannot be empty. Text goes in single quotes: ''.");
            }
            return take(SqlParserImplConstants.QUOTED_IDENTIFIER, matcher.end());
        }
        if (followsText() && sql.charAt(offset) == ':' && !sql.startsWith("::", offset)) {
            return take(SqlParserImplConstants.COLON, offset + 1);
        }
        if (ofQuery && sees(BACKTICKED)) {
            return backticked();
        }
        if (ofQuery && sql.startsWith("=>", offset)) {
            return take(SqlParserImplConstants.NAMED_ARGUMENT_ASSIGNMENT, offset + 2);
        }
        if (ofQuery && sql.charAt(offset) == ';') {
            return take(SqlParserImplConstants.SEMICOLON, offset + 1);
        }
        if (sees(SYMBOL)) {
            return take(Objects.requireNonNull(KEYWORDS_AND_SYMBOLS.get(matcher.group())), matcher.end());
        }
        throw refusal(Slips.ofCharacter(ofQuery && sql.charAt(offset) == '`' ? '"' : sql.codePointAt(offset)));
    }

    private Token backticked() {
        Token token = take(SqlParserImplConstants.QUOTED_IDENTIFIER, matcher.end());
        String name = token.image.substring(1, token.image.length() - 1).replace("``", "`");
        token.image = '"' + name.replace("\"", "\"\"") + '"';
        return token;
    }

    private Token word() {
        if (previous.kind != SqlParserImplConstants.DOT) {
            String upper = matcher.group().toUpperCase(Locale.ROOT);
            // The grammar has YEAR(t) and the rest as functions, but DAY only as a unit.
            if (upper.equals("DAY") && sql.startsWith("(", matcher.end()) && !followsText()) {
                return take(SqlParserImplConstants.IDENTIFIER, matcher.end());
            }
            return take(KEYWORDS_AND_SYMBOLS.getOrDefault(upper, SqlParserImplConstants.IDENTIFIER), matcher.end());
        }
        Token name = take(SqlParserImplConstants.IDENTIFIER, matcher.end());
        if (!ofQuery && sees(HYPHENATED)) {
            throw Refusal.at(name, "A name with a hyphen goes in brackets, as in payload['user-id'].");
        }
        return name;
    }

    private Token text() {
        if (followsText()) {
            throw refusal("Two texts follow each other. Put a comma or an operator between them.");
        }
        if (previous.kind == SqlParserImplConstants.DECIMAL) {
            // Calcite would write DECIMAL '1e999999999' out in full.
            throw Refusal.at(previous, "Write the number alone, without DECIMAL and quotes.");
        }
        return take(SqlParserImplConstants.QUOTED_STRING, matcher.end());
    }

    /** An integer stays as it is. Any other number is written out with a point, which makes it an exact DECIMAL. */
    private Token number() {
        Token token = take(SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL, matcher.end());
        BigDecimal value = withinLimit(token.image)
                .orElseThrow(() -> Refusal.at(
                        token, "A number can have " + SqlLimits.DIGITS + " digits on either side of its point."));
        if (!token.image.chars().allMatch(Character::isDigit)) {
            token.kind = SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
            token.image = value.setScale(Math.max(value.scale(), 1)).toPlainString();
        }
        return token;
    }

    private static Optional<BigDecimal> withinLimit(String number) {
        if (number.length() > 2 * SqlLimits.DIGITS + 1) {
            return Optional.empty();
        }
        try {
            return Optional.of(new BigDecimal(number))
                    .filter(value -> value.scale() <= SqlLimits.DIGITS
                            && (long) value.precision() - value.scale() <= SqlLimits.DIGITS);
        } catch (NumberFormatException exponentTooLarge) {
            return Optional.empty();
        }
    }

    private static boolean endsField(Token token) {
        return token.kind == SqlParserImplConstants.IDENTIFIER || token.kind == SqlParserImplConstants.RBRACKET;
    }

    private boolean followsText() {
        return previous.kind == SqlParserImplConstants.QUOTED_STRING;
    }

    private boolean sees(Pattern pattern) {
        return matcher.usePattern(pattern).region(offset, sql.length()).lookingAt();
    }

    private Token take(int kind, int end) {
        Token token = new Token();
        token.kind = kind;
        token.image = sql.substring(offset, end);
        token.beginLine = token.endLine = line;
        token.beginColumn = token.endColumn = column;
        advance(end);
        return token;
    }

    private void advance(int end) {
        while (offset < end) {
            int character = sql.codePointAt(offset);
            if (Character.getType(character) == Character.SURROGATE) {
                throw refusal("This is half of a surrogate pair, which is no character.");
            }
            offset += Character.charCount(character);
            column++;
            if (character == '\n' || (character == '\r' && !sql.startsWith("\n", offset))) {
                line++;
                column = 1;
            }
        }
    }

    private CellbusException refusal(String cause) {
        return Refusal.at(line, column, cause);
    }

    /** The grammar lists these in double quotes, by kind. */
    private static Map<String, Integer> keywordsAndSymbols() {
        Map<String, Integer> kinds = new HashMap<>();
        String[] images = SqlParserImplConstants.tokenImage;
        for (int kind = 0; kind < images.length; kind++) {
            if (images[kind].startsWith("\"")) {
                kinds.put(images[kind].substring(1, images[kind].length() - 1), kind);
            }
        }
        return Map.copyOf(kinds);
    }
}
