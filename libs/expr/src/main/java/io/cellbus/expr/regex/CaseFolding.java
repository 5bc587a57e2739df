package io.cellbus.expr.regex;

import com.google.common.primitives.Longs;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the patterns that RE2/J would never finish compiling. It follows a letter's other cases until they lead back to
 * it, and those of nine old Cyrillic letters do not. Where the syntax leaves a doubt, this errs towards refusing.
 */
public final class CaseFolding {
    /** Follows the words "a pattern". */
    public static final String RULE =
            "with the flag i cannot name a character from U+1C80 to U+1C88, or a range that spans one";

    private static final int FIRST_UNSAFE = 0x1c80;
    private static final int LAST_UNSAFE = 0x1c88;
    private static final Pattern FLAG = Pattern.compile("\\(\\?[a-zA-Z-]*i");

    /** A character by its number (group 1 or 2), or as itself (group 3). */
    private static final Pattern CHARACTER =
            Pattern.compile("(?s)\\\\u(\\p{XDigit}{4})|\\\\[ux]\\{(\\p{XDigit}+)\\}|\\\\?(.)");

    private CaseFolding() {}

    public static boolean isUnsafe(String source) {
        if (!FLAG.matcher(source).find()) {
            return false;
        }
        int classesStart = source.indexOf('[');
        int classesEnd = classesStart < 0 ? 0 : source.lastIndexOf(']');
        long previous = 0;
        long rangeStart = Long.MAX_VALUE;
        for (Matcher next = CHARACTER.matcher(source); next.find(); ) {
            long character = codePoint(next);
            if (character >= FIRST_UNSAFE && Math.min(rangeStart, character) <= LAST_UNSAFE) {
                return true;
            }
            boolean joins = next.group().equals("-") && next.start() > classesStart && next.start() < classesEnd;
            rangeStart = joins ? previous : Long.MAX_VALUE;
            previous = character;
        }
        return false;
    }

    private static long codePoint(Matcher character) {
        if (character.group(3) != null) {
            return character.group(3).codePointAt(0);
        }
        String digits = character.group(1) == null ? character.group(2) : character.group(1);
        return Objects.requireNonNullElse(Longs.tryParse(digits, 16), Long.MAX_VALUE);
    }
}
