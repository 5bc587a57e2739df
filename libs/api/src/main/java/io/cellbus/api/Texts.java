package io.cellbus.api;

/** Users' text inside Cellbus's own. */
public final class Texts {
    private Texts() {}

    /** Shortens text to about {@code maxChars}, never between the halves of a surrogate pair. */
    public static String cut(String text, int maxChars) {
        if (text.length() <= maxChars) {
            return text;
        }
        int end = Character.isLowSurrogate(text.charAt(maxChars)) ? maxChars - 1 : maxChars;
        return text.substring(0, end) + "...";
    }
}
