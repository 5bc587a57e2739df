package io.cellbus.expr.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.cellbus.api.Reason;
import io.cellbus.expr.regex.CaseFolding;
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
        if (CaseFolding.isUnsafe(source)) {
            throw Reason.INVALID_ARGUMENT.because("A pattern " + CaseFolding.RULE + ".");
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
        SearchedText text = new SearchedText(call, size);
        call.giveBoolean(text.search(0, pattern.matcher(text)::matches));
    }

    void finds(Call call) {
        SearchedText text = new SearchedText(call, size);
        call.giveBoolean(text.search(0, pattern.matcher(text)::find));
    }

    void extract(Call call, int group) {
        SearchedText text = new SearchedText(call, size);
        Matcher matcher = pattern.matcher(text);
        if (text.search(0, matcher::find) && matcher.start(group) >= 0) {
            call.givePart(call.text(0), text.positionOf(matcher.start(group)), text.positionOf(matcher.end(group)));
        }
    }

    RowFunction.Kernel replacing(String replacement) {
        List<String> texts = new ArrayList<>();
        List<Integer> groups = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < replacement.length(); at++) {
            char character = replacement.charAt(at);
            char next = at + 1 < replacement.length() ? replacement.charAt(at + 1) : 0;
            boolean beforeDigit = next >= '0' && next <= '9';
            if (character == '\\' && beforeDigit) {
                throw Reason.INVALID_ARGUMENT.because(
                        "For a group in the replacement, write $" + next + " and not \\" + next + ".");
            }
            if (character == '$' && beforeDigit) {
                texts.add(text.toString());
                groups.add(requireGroup(replacement.charAt(++at) - '0'));
                text.setLength(0);
            } else {
                text.append(character == '\\' && next != 0 ? replacement.charAt(++at) : character);
            }
        }
        texts.add(text.toString());
        int lastGroup = groups.stream().reduce(0, Math::max);
        return call -> replace(call, texts, groups, lastGroup);
    }

    /** A replacement is its texts, with a group between each two. */
    private void replace(Call call, List<String> texts, List<Integer> groups, int lastGroup) {
        SearchedText text = new SearchedText(call, size);
        Matcher matcher = pattern.matcher(text);
        byte[] array = call.text(0).array();
        int[] starts = new int[lastGroup + 1];
        int[] ends = new int[lastGroup + 1];
        TextBuilder result = call.beginText();
        int done = call.text(0).start();
        for (int from = 0; text.search(from, matcher::find); from = matcher.end()) {
            if (text.splitsPair(matcher.start())) {
                // After an empty match, RE2/J moves on by half a surrogate pair.
                continue;
            }
            call.spend(texts.size());
            for (int group = 0; group <= lastGroup; group++) {
                boolean matched = matcher.start(group) >= 0;
                starts[group] = matched ? text.positionOf(matcher.start(group)) : 0;
                ends[group] = matched ? text.positionOf(matcher.end(group)) : 0;
            }
            result.append(array, done, starts[0]);
            for (int i = 0; i < groups.size(); i++) {
                result.append(texts.get(i));
                result.append(array, starts[groups.get(i)], ends[groups.get(i)]);
            }
            result.append(texts.getLast());
            done = ends[0];
        }
        result.append(array, done, call.text(0).end());
        call.giveText();
    }
}
