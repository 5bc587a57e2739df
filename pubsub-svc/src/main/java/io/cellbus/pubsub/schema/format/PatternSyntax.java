package io.cellbus.pubsub.schema.format;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.cellbus.expr.regex.CaseFolding;
import io.cellbus.expr.regex.PatternTokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Spells a pattern so that RE2 gives it the meaning that it has in ECMAScript, which JSON Schema specifies. */
final class PatternSyntax {
    private static final Pattern CLASS_PART = Pattern.compile("(?s)" + PatternTokens.ESCAPE + "|[^\\\\]+|.");

    private static final int[] SPACES = IntStream.concat(
                    IntStream.rangeClosed(0x2000, 0x200a),
                    IntStream.of(
                            '\t', '\n', 0xb, '\f', '\r', ' ', 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000,
                            0xfeff))
            .toArray();

    /** Ends in RE2's own spaces, so that a hyphen after it starts no range. */
    private static final String SPACE_MEMBERS = spelled(IntStream.of(SPACES)) + "\\s";

    private static final String NOT_LINE_END = "[^\\n\\r\\x{2028}\\x{2029}]";

    private PatternSyntax() {}

    static String toRe2(String source) {
        StringBuilder translated = new StringBuilder();
        Deque<Boolean> outerDotAll = new ArrayDeque<>();
        boolean dotAll = false;
        for (Matcher token = PatternTokens.TOKEN.matcher(source); token.find(); ) {
            String text = token.group();
            if (PatternTokens.opensGroup(text)) {
                outerDotAll.push(dotAll);
            } else if (text.equals(")") && !outerDotAll.isEmpty()) {
                dotAll = outerDotAll.pop();
            }
            String flags = token.group(3);
            if (flags != null && flags.contains("s")) {
                dotAll = flags.lastIndexOf('-', flags.lastIndexOf('s')) < 0;
            }
            translated.append(
                    switch (text) {
                        case "." -> dotAll ? text : NOT_LINE_END;
                        case "\\s" -> "[" + SPACE_MEMBERS + "]";
                        case "\\S" -> "[^" + SPACE_MEMBERS + "]";
                        default -> text.startsWith("[") ? characterClass(text) : character(text);
                    });
        }
        if (CaseFolding.isUnsafe(source)) {
            throw Faults.ofDefinition("a pattern " + CaseFolding.RULE);
        }
        return translated.toString();
    }

    private static String characterClass(String source) {
        StringBuilder translated = new StringBuilder();
        boolean hasNonSpaces = false;
        for (Matcher part = CLASS_PART.matcher(source); part.find(); ) {
            String text = part.group();
            hasNonSpaces |= text.equals("\\S");
            translated.append(
                    switch (text) {
                        case "\\s" -> "\\s" + SPACE_MEMBERS;
                        case "\\S" -> "\\d";
                        default -> character(text);
                    });
        }
        return hasNonSpaces ? bySpaces(translated.toString()) : translated.toString();
    }

    /**
     * A class that lists the non-spaces treats them all alike, so the spaces that it treats otherwise define it.
     *
     * @param standIn the class, with digits in place of the non-spaces
     */
    private static String bySpaces(String standIn) {
        boolean negated = standIn.startsWith("[^");
        Pattern members = Pattern.compile(standIn);
        String exceptions =
                spelled(IntStream.of(SPACES).filter(space -> members.matches(Character.toString(space)) == negated));
        if (exceptions.isEmpty()) {
            return negated ? "[^\\s\\S]" : "[\\s\\S]";
        }
        return (negated ? "[" : "[^") + exceptions + "]";
    }

    /** RE2 spells a character's number in another way, and does not join the halves of a surrogate pair. */
    private static String character(String token) {
        if (token.startsWith("\\u{")) {
            return "\\x" + token.substring(2);
        }
        if (!token.startsWith("\\u") || token.length() == 2) {
            return token;
        }
        StringBuilder units = new StringBuilder();
        for (int at = 0; at < token.length(); at += 6) {
            units.append((char) HexFormat.fromHexDigits(token, at + 2, at + 6));
        }
        return spelled(units.codePoints());
    }

    private static String spelled(IntStream characters) {
        return characters
                .mapToObj(each -> "\\x{" + Integer.toHexString(each) + "}")
                .collect(Collectors.joining());
    }
}
