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

    private PatternTokens() {}

    public static boolean opensGroup(String token) {
        return token.startsWith("(") && !token.endsWith(")");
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
