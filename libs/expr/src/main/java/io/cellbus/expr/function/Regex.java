package io.cellbus.expr.function;

import com.google.common.base.Strings;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.cellbus.api.Reason;
import io.cellbus.expr.regex.PatternTokens;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.TextBuilder;
import java.util.ArrayList;
import java.util.List;

/** A regular expression, run by RE2, which never backtracks. A row pays its size for each character read. */
final class Regex {
    private final Pattern pattern;
    private final long size;

    Regex(String source, long size) {
        if (PatternTokens.foldsUnsafely(source)) {
            throw Reason.INVALID_ARGUMENT.because("A pattern with the flag i cannot name a character from U+1C00 on.");
        }
        try {
            this.pattern = Pattern.compile(source);
        } catch (PatternSyntaxException e) {
            throw Reason.INVALID_ARGUMENT.because("The pattern is not valid: " + e.getDescription()
                    + " (there is no lookaround, backreference or count over 1000).");
        }
        this.size = size;
    }

    int requireGroup(long group) {
        if (group < 0 || group > pattern.groupCount()) {
            throw Reason.INVALID_ARGUMENT.because("The pattern has no group " + group + ".");
        }
        return (int) group;
    }

    void matches(Call call) {
        call.giveBoolean(matcher(call).matches());
    }

    void finds(Call call) {
        call.giveBoolean(matcher(call).find());
    }

    void extract(Call call, int group) {
        Matcher matcher = matcher(call);
        String found = matcher.find() ? matcher.group(group) : null;
        if (found != null) {
            call.giveString(found);
        }
    }

    /** Pays in advance, so that a search which the row cannot afford is refused at once. */
    private Matcher matcher(Call call) {
        String text = call.text(0).toString();
        call.spend(text.length() * size);
        return pattern.matcher(text);
    }

    RowFunction.Kernel replacing(String replacement) {
        List<String> texts = new ArrayList<>();
        List<Integer> groups = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < replacement.length(); at++) {
            char character = replacement.charAt(at);
            char next = at + 1 < replacement.length() ? replacement.charAt(at + 1) : 0;
            if (character == '$' && next >= '0' && next <= '9') {
                texts.add(text.toString());
                groups.add(requireGroup(replacement.charAt(++at) - '0'));
                text.setLength(0);
            } else {
                text.append(character == '\\' && next != 0 ? replacement.charAt(++at) : character);
            }
        }
        texts.add(text.toString());
        return call -> replace(call, texts, groups);
    }

    /** A replacement is its texts, with a group between each two. */
    private void replace(Call call, List<String> texts, List<Integer> groups) {
        String text = call.text(0).toString();
        Matcher matcher = pattern.matcher(new PaidText(text, call, size));
        TextBuilder result = call.beginText();
        int done = 0;
        while (matcher.find()) {
            int start = matcher.start();
            if (start > 0 && start < text.length() && Character.isLowSurrogate(text.charAt(start))) {
                // After an empty match, RE2/J moves on by half a surrogate pair.
                continue;
            }
            call.spend(texts.size());
            result.append(text.substring(done, start));
            for (int i = 0; i < groups.size(); i++) {
                result.append(texts.get(i));
                result.append(Strings.nullToEmpty(matcher.group(groups.get(i))));
            }
            result.append(texts.getLast());
            done = matcher.end();
        }
        result.append(text.substring(done));
        call.giveText();
    }

    /** Charges each read, as the search for each of many matches may read on to the end. */
    private record PaidText(String text, Call call, long stepsPerRead) implements CharSequence {
        @Override
        public char charAt(int index) {
            call.spend(stepsPerRead);
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
