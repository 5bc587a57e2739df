package io.cellbus.expr.function;

import java.util.PrimitiveIterator;

/** Spells a SIMILAR TO pattern in RE2's syntax. */
final class SimilarSyntax {
    private SimilarSyntax() {}

    static String toRe2(String pattern, int escape) {
        StringBuilder translated = new StringBuilder("(?s)");
        for (PrimitiveIterator.OfInt rest = pattern.codePoints().iterator(); rest.hasNext(); ) {
            int character = rest.nextInt();
            if (character == escape) {
                translated.append(literal(LikePattern.escaped(rest)));
                continue;
            }
            translated.append(
                    switch (character) {
                        case '%' -> "(?:.*)";
                        case '_' -> ".";
                        case '(' -> "(?:";
                        case '[' -> characterClass(rest, escape);
                        case '.', '^', '$', '\\' -> literal(character);
                        default -> Character.toString(character);
                    });
        }
        return translated.toString();
    }

    /** From after its opening bracket. Brackets inside it hold a name, as in [[:ALPHA:]_]. */
    private static String characterClass(PrimitiveIterator.OfInt rest, int escape) {
        StringBuilder translated = new StringBuilder("[");
        for (int depth = 1; depth > 0 && rest.hasNext(); ) {
            int character = rest.nextInt();
            if (character == escape || character == '\\') {
                translated.append(literal(character == escape ? LikePattern.escaped(rest) : character));
                continue;
            }
            translated.appendCodePoint(depth > 1 ? Character.toLowerCase(character) : character);
            depth += character == '[' ? 1 : character == ']' ? -1 : 0;
        }
        return translated.toString();
    }

    private static String literal(int character) {
        return "\\x{" + Integer.toHexString(character) + "}";
    }
}
