package io.cellbus.platform;

import com.google.common.base.CharMatcher;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;

/** The names of resources. A colon marks one that Cellbus derived from the name before the colon. */
public final class Names {
    private static final int DERIVED_LENGTH = 1000;
    private static final CharMatcher ALLOWED = CharMatcher.inRange('a', 'z')
            .or(CharMatcher.inRange('A', 'Z'))
            .or(CharMatcher.inRange('0', '9'))
            .or(CharMatcher.anyOf("._-:"))
            .precomputed();

    private Names() {}

    /** A name that a user may give to a new resource. */
    public static void requireChosen(String kind, String name) {
        requirePossible(kind, name);
        if (isDerived(name) || name.length() > Limits.NAME_LENGTH) {
            throw invalid(kind, name);
        }
    }

    /** A name that an existing resource could have. */
    public static void requirePossible(String kind, String name) {
        boolean emptyWord = name.isEmpty() || name.startsWith(".") || name.endsWith(".") || name.contains("..");
        if (emptyWord || name.length() > DERIVED_LENGTH || !ALLOWED.matchesAllOf(name)) {
            throw invalid(kind, name);
        }
    }

    public static String derive(String origin, String role, String owner) {
        return origin + ":" + role + ":" + owner;
    }

    public static boolean isDerived(String name) {
        return name.indexOf(':') >= 0;
    }

    public static String originOf(String name) {
        return isDerived(name) ? name.substring(0, name.indexOf(':')) : name;
    }

    private static RuntimeException invalid(String kind, String name) {
        String article = "aeiou".contains(kind.substring(0, 1)) ? "an " : "a ";
        return Reason.INVALID_ARGUMENT.because("\"" + Texts.cut(name, 60) + "\" cannot name " + article + kind
                + ". Use up to " + Limits.NAME_LENGTH + " letters, digits, \"_\" and \"-\", in words split by dots.");
    }
}
