package io.cellbus.platform.auth;

import com.google.common.base.Splitter;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import java.util.List;
import java.util.regex.Pattern;

/** Words split by dots, where {@code *} stands for one word and {@code #} for zero or more. */
public record TopicPattern(List<String> words) {
    public static final TopicPattern ALL = new TopicPattern(List.of("#"));

    private static final Splitter DOTS = Splitter.on('.');
    private static final Pattern WORD = Pattern.compile("[*#]|[A-Za-z0-9_-]+");

    public static TopicPattern parse(String text) {
        if (text.length() > Limits.NAME_LENGTH) {
            throw Reason.INVALID_ARGUMENT.because("A topic pattern has " + Limits.NAME_LENGTH + " characters at most.");
        }
        List<String> words = DOTS.splitToList(text);
        if (!words.stream().allMatch(word -> WORD.matcher(word).matches())) {
            throw Reason.INVALID_ARGUMENT.because("\"" + text + "\" is not a topic pattern. Split words by dots, and"
                    + " write * for one whole word or # for any number, as in \"orders.*\" or \"#\".");
        }
        return new TopicPattern(words);
    }

    public boolean matches(String topic) {
        if (equals(ALL)) {
            return true;
        }
        List<String> name = DOTS.splitToList(topic);
        int at = 0;
        int nameAt = 0;
        // Only the latest # ever needs to swallow more words.
        int afterHash = -1;
        int swallowedUpTo = 0;
        while (nameAt < name.size()) {
            String word = at < words.size() ? words.get(at) : null;
            if ("#".equals(word)) {
                afterHash = ++at;
                swallowedUpTo = nameAt;
            } else if ("*".equals(word) || name.get(nameAt).equals(word)) {
                at++;
                nameAt++;
            } else if (afterHash >= 0) {
                at = afterHash;
                nameAt = ++swallowedUpTo;
            } else {
                return false;
            }
        }
        return words.subList(at, words.size()).stream().allMatch("#"::equals);
    }
}
