package io.cellbus.sql.syntax;

import io.cellbus.api.CellbusException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.parser.impl.Token;

/** Names the syntax of other dialects in a query that did not parse, and says what to write. */
final class ForeignPhrases {
    private static final String WINDOWS = "Write FROM TABLE(%s(TABLE stream, DESCRIPTOR(time), ...)).";
    private static final String EMISSION =
            "Leave it out: a window is given as it closes, and any other change at once.";
    private static final Map<List<String>, String> HINTS = Map.of(
            List.of("EMIT", "CHANGES"),
            EMISSION,
            List.of("EMIT", "FINAL"),
            EMISSION,
            List.of("WINDOW", "TUMBLING"),
            WINDOWS.formatted("TUMBLE"),
            List.of("WINDOW", "HOPPING"),
            WINDOWS.formatted("HOP"),
            List.of("WINDOW", "SESSION"),
            WINDOWS.formatted("SESSION"),
            List.of("AT", "TIME", "ZONE"),
            "Use CONVERT_TZ(t, 'UTC', 'Europe/Paris').",
            List.of("DISTINCT", "ON"),
            "Use QUALIFY ROW_NUMBER() OVER (PARTITION BY keys ORDER BY ...) = 1.",
            List.of("*", "EXCEPT"),
            "List the columns.");

    private ForeignPhrases() {}

    static Optional<CellbusException> refusal(List<Token> tokens) {
        List<String> words = tokens.stream()
                .map(token -> token.image.toUpperCase(Locale.ROOT))
                .toList();
        return HINTS.keySet().stream()
                .filter(phrase -> Collections.indexOfSubList(words, phrase) >= 0)
                .min(Comparator.comparingInt(phrase -> Collections.indexOfSubList(words, phrase)))
                .map(phrase -> Refusal.at(
                        tokens.get(Collections.indexOfSubList(words, phrase)),
                        String.join(" ", phrase) + " is not supported. " + HINTS.get(phrase)));
    }
}
