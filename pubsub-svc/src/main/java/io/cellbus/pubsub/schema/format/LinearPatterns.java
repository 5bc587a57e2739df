package io.cellbus.pubsub.schema.format;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressionFactory;
import io.cellbus.api.Texts;
import io.cellbus.expr.regex.PatternTokens;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One JSON Schema's regular expressions, run by RE2, which never backtracks. Thread-safe. */
final class LinearPatterns implements RegularExpressionFactory {
    /** Of all a schema's patterns, with each counted repeat written out, as RE2 holds them. */
    private static final long MAX_SIZE = 100_000;

    /** Few of a pattern's states are live at a character. */
    private static final int STATES_PER_STEP = 16;

    /** Up to here, a pattern can afford to pay for its whole size at each character. */
    private static final long SMALL_SIZE = 128;

    private final Map<String, RegularExpression> compiled = new ConcurrentHashMap<>();
    private final AtomicLong totalSize = new AtomicLong();

    @Override
    public RegularExpression getRegularExpression(String source) {
        return compiled.computeIfAbsent(source, this::compile);
    }

    private RegularExpression compile(String source) {
        long size = PatternTokens.expandedSize(source, MAX_SIZE);
        if (totalSize.addAndGet(size) > MAX_SIZE) {
            throw Faults.ofDefinition("its patterns repeat too much; \"" + source + "\" passes the limit");
        }
        try {
            Pattern pattern = Pattern.compile(PatternSyntax.toRe2(source));
            return text -> find(pattern, size, text);
        } catch (PatternSyntaxException e) {
            throw Faults.ofDefinition("the pattern \"" + Texts.cut(source, 100) + "\" is not RE2 syntax, which has no"
                    + " lookaround, backreference or count over 1000 (" + e.getDescription() + ")");
        }
    }

    private static boolean find(Pattern pattern, long size, String text) {
        if (size <= SMALL_SIZE) {
            Evaluation.spend(1 + text.length() * size / STATES_PER_STEP);
            return pattern.matcher(text).find();
        }
        MeteredText metered = new MeteredText(text, size / STATES_PER_STEP);
        boolean found = pattern.matcher(metered).find();
        metered.charge();
        return found;
    }
}
