package io.cellbus.sql.syntax;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ROW;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.VALUE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ZONE;

import com.google.common.base.Splitter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Lets a query use most of SQL's hundreds of keywords as names. Where a value, a stream or an alias must begin, a
 * keyword that could not begin one is a name.
 */
final class KeywordNames {
    private static final Set<String> BEFORE_A_NAME = words(
            "SELECT DISTINCT ALL FROM JOIN TABLE WITH WHERE ON BY HAVING"
                    + " QUALIFY AS AND OR NOT CASE WHEN THEN ELSE BETWEEN LIKE ILIKE RLIKE VALUE : , ( [ = <> != < <= > >= + - * / % ||");
    private static final Set<String> NEVER_A_NAME = words("SELECT DISTINCT ALL FROM JOIN TABLE WITH WHERE ON HAVING AS"
            + " AND OR NOT CASE WHEN THEN ELSE BETWEEN LIKE ILIKE RLIKE SIMILAR IN IS NULL TRUE FALSE UNKNOWN VALUES"
            + " LATERAL UNION INTERSECT EXCEPT UNBOUNDED LEADING TRAILING BOTH SYMMETRIC ASYMMETRIC RECURSIVE");
    private static final Set<String> BEFORE_A_STAR = words("SELECT DISTINCT ALL STREAM , . (");
    private static final Set<String> AFTER_AN_ITEM = words(", FROM");
    private static final Set<String> TAKE_A_UNIT = words("EXTRACT TIMESTAMPDIFF TIMESTAMPADD");
    private static final Set<String> BARE_ALIASES = words("COUNT SUM AVG MIN MAX VALUE RANK");
    private static final Set<String> CASTS = words("CAST SAFE_CAST TRY_CAST");

    private final List<Token> tokens;
    /** The word before each parenthesis that is open. */
    private final Deque<String> callers = new ArrayDeque<>();

    private int index;

    private KeywordNames(List<Token> tokens) {
        this.tokens = tokens;
    }

    /** Changes the kind of each such keyword. */
    static void mark(List<Token> tokens) {
        new KeywordNames(tokens).markAll();
    }

    private static boolean mayBeName(Token token) {
        return token.kind != IDENTIFIER
                && !token.image.isEmpty()
                && Character.isLetter(token.image.charAt(0))
                && !NEVER_A_NAME.contains(token.image.toUpperCase(Locale.ROOT));
    }

    private void markAll() {
        for (; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            if (token.kind == LPAREN) {
                callers.push(word(-1));
            } else if (token.kind == RPAREN) {
                callers.poll();
            } else if (mayBeName(token) && (isBareAlias() || (awaitsName() && !beginsSyntax()))) {
                token.kind = IDENTIFIER;
            }
        }
    }

    /** As in COUNT(*) count, FROM. */
    private boolean isBareAlias() {
        return word(-1).equals(")") && AFTER_AN_ITEM.contains(word(1)) && BARE_ALIASES.contains(word(0));
    }

    private boolean awaitsName() {
        String caller = Objects.requireNonNullElse(callers.peek(), "");
        return switch (word(-1)) {
            case "*" -> !BEFORE_A_STAR.contains(word(-2));
            case "AS" -> !CASTS.contains(caller) && !word(-2).equals("SYSTEM_TIME");
            case "(" -> !TAKE_A_UNIT.contains(caller);
            case "NOT" -> !word(-2).equals("IS");
            default -> BEFORE_A_NAME.contains(word(-1));
        };
    }

    private boolean beginsSyntax() {
        if (word(-1).equals("AS")) {
            return false;
        }
        int next = kind(1);
        if (next == LPAREN || next == QUOTED_STRING || next == UNSIGNED_INTEGER_LITERAL || next == BY) {
            return true;
        }
        return switch (word(0)) {
            case "ARRAY", "MAP", "MULTISET" -> next == LBRACKET;
            case "KEY" -> "JSON_OBJECT".equals(callers.peek()) && kind(2) == VALUE;
            case "CURRENT" -> next == ROW;
            case "GROUPING" -> word(1).equals("SETS");
            case "ORDINALITY", "LOCAL" -> word(-1).equals("WITH");
            case "TIME" -> next == ZONE;
            case "ROWS", "RANGE" -> word(-1).equals("(") && (word(-2).equals("OVER") || word(-2).equals("AS"));
            case "INTERVAL" ->
                next == IDENTIFIER
                        || next == QUOTED_IDENTIFIER
                        || next == DECIMAL_NUMERIC_LITERAL
                        || (next == MINUS && kind(2) == QUOTED_STRING);
            case "STREAM" -> word(-1).equals("SELECT") && next != AS && next != DOT && !AFTER_AN_ITEM.contains(word(1));
            case "NEW" -> next == IDENTIFIER && kind(2) == DOT;
            default -> false;
        };
    }

    private int kind(int distance) {
        int at = index + distance;
        return at < 0 || at >= tokens.size() ? EOF : tokens.get(at).kind;
    }

    /** A keyword or symbol near the current token. Empty for a name. */
    private String word(int distance) {
        int kind = kind(distance);
        return kind == EOF || kind == IDENTIFIER
                ? ""
                : tokens.get(index + distance).image.toUpperCase(Locale.ROOT);
    }

    private static Set<String> words(String spaced) {
        return Set.copyOf(Splitter.on(' ').splitToList(spaced));
    }
}
