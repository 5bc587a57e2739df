package io.cellbus.sql.syntax;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EXPLAIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FOR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.PLAN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SEMICOLON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TABLE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WITH;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.Token;

/** The tokens of a query, without what only surrounds it. */
record QueryTokens(List<Token> tokens, boolean explain) {
    private static final Set<String> BEGINNINGS = Set.of("SELECT", "WITH", "VALUES", "TABLE", "(", ";");
    private static final Set<String> DEFINITIONS = Set.of("CREATE", "DROP", "ALTER", "TRUNCATE", "GRANT", "REVOKE");
    private static final Set<String> CHANGES = Set.of("INSERT", "UPSERT", "UPDATE", "DELETE", "MERGE");
    private static final Set<String> COMMANDS =
            Set.of("SET", "RESET", "CALL", "DESCRIBE", "SHOW", "USE", "COPY", "LOAD", "ADD", "BEGIN", "ANALYZE");

    static QueryTokens of(String sql) {
        List<Token> tokens = new Lexer(sql, true).all();
        boolean explain = tokens.getFirst().kind == EXPLAIN;
        if (explain) {
            boolean planFor = tokens.get(1).kind == PLAN && tokens.get(2).kind == FOR;
            tokens = tokens.subList(planFor ? 3 : 1, tokens.size());
        }
        requireQuery(tokens.getFirst());
        List<Token> kept = new ArrayList<>();
        int selects = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.kind == SEMICOLON) {
                Token next = tokens.get(i + 1);
                if (next.kind != EOF && next.kind != SEMICOLON) {
                    throw Refusal.at(next, "Only one statement can be given.");
                }
            } else if (!isTableBeforeSubquery(tokens, i)) {
                kept.add(token);
            }
            if ((token.kind == SELECT || token.kind == JOIN) && ++selects > SqlLimits.RELATIONS) {
                throw Refusal.at(token, "The query has more than " + SqlLimits.RELATIONS + " SELECTs and joins.");
            }
        }
        KeywordNames.mark(kept);
        return new QueryTokens(kept, explain);
    }

    /** Calcite's grammar takes a window's subquery only without that word. */
    private static boolean isTableBeforeSubquery(List<Token> tokens, int index) {
        return tokens.get(index).kind == TABLE
                && tokens.get(index + 1).kind == LPAREN
                && (tokens.get(index + 2).kind == SELECT || tokens.get(index + 2).kind == WITH);
    }

    private static void requireQuery(Token first) {
        String word = first.image.toUpperCase(Locale.ROOT);
        if (CHANGES.contains(word)) {
            throw Refusal.at(first, word + " is not supported. A query is a SELECT, and its `into` names the topic.");
        }
        if (DEFINITIONS.contains(word)) {
            throw Refusal.at(first, word + " is not supported. Streams and queries are managed through the API.");
        }
        if (COMMANDS.contains(word)) {
            throw Refusal.at(first, word + " is not supported. A query is a SELECT.");
        }
        if (first.kind != EOF && !BEGINNINGS.contains(word)) {
            throw Refusal.at(first, "A query starts with SELECT, WITH or VALUES.");
        }
    }
}
