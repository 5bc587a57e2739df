package io.cellbus.expr.regex;

import com.google.common.base.Strings;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.ArrayDeque;
import java.util.Deque;

/** Takes a regular expression apart, to tell before RE2 compiles it whether that is safe. */
public final class PatternTokens {
    public static final String ESCAPE = "\\\\u(?i:d[89ab][0-9a-f]{2})\\\\u(?i:d[c-f][0-9a-f]{2})"
            + "|\\\\u[0-9a-fA-F]{4}|\\\\[pPxu]\\{\\w*\\}|\\\\.";

    /** A count (groups 1 and 2), a quotation, an escape, a class, a setting of flags (group 3) or a character. */
    public static final Pattern TOKEN = Pattern.compile("(?s)\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}|\\\\Q.*?(?:\\\\E|$)|"
            + ESCAPE + "|\\[\\^?\\]?(?:\\[:\\^?\\w+:\\]|\\\\.|[^\\]\\\\])*\\]?|\\(\\?([a-zA-Z-]*)[:)]|.");

    /** From U+1C00 on, written or escaped. RE2/J never finishes looking for the other case of some of these. */
    private static final Pattern UNSAFE_TO_FOLD = Pattern.compile("[\\x{1c00}-\\x{10ffff}]"
            + "|\\\\(?:u|[ux]\\{0*)(?i:1[c-f]|[2-9a-f][0-9a-f])[[:xdigit:]]{2}|\\\\[ux]\\{0*1[[:xdigit:]]{4}");

    private PatternTokens() {}

    public static boolean opensGroup(String token) {
        return token.startsWith("(") && !token.endsWith(")");
    }

    /** Whether it has the flag i and names a character from U+1C00 on. */
    public static boolean foldsUnsafely(String source) {
        for (Matcher token = TOKEN.matcher(source); token.find(); ) {
            String flags = token.group(3);
            if (flags != null && flags.contains("i")) {
                return UNSAFE_TO_FOLD.matcher(source).find();
            }
        }
        return false;
    }

    /** With each counted repeat written out, as RE2 holds it. Stops once it is past the limit. */
    public static long expandedSize(String source, long limit) {
        Deque<Long> groupStarts = new ArrayDeque<>();
        long size = 1;
        long atomStart = 0;
        for (Matcher token = TOKEN.matcher(source); size <= limit && token.find(); ) {
            if (token.group(1) != null) {
                String most = Strings.isNullOrEmpty(token.group(2)) ? token.group(1) : token.group(2);
                size += (size - atomStart) * Math.max(0, Integer.parseInt(most) - 1);
                continue;
            }
            String text = token.group();
            if (opensGroup(text)) {
                groupStarts.push(size);
            } else if (text.equals(")") && !groupStarts.isEmpty()) {
                atomStart = groupStarts.pop();
            } else if (!"?*+".contains(text) && !text.equals("\\Q\\E") && !text.startsWith("(?")) {
                atomStart = size;
            }
            size += text.startsWith("\\Q") ? text.length() : 1;
        }
        return size;
    }
}
