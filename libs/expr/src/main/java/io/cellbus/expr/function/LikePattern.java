package io.cellbus.expr.function;

import io.cellbus.api.Reason;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import java.nio.charset.StandardCharsets;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** Matches a LIKE pattern on UTF-8. It goes back only to the last %, so it takes at most text times pattern steps. */
final class LikePattern implements RowFunction.Kernel {
    static final int NO_ESCAPE = -1;

    /** Any other part is a byte. */
    private static final int ANY_TEXT = 256;

    private static final int ANY_CHARACTER = 257;
    private static final int END = 258;

    private final int[] parts;

    LikePattern(String pattern, int escape, boolean anyCase) {
        IntStream.Builder built = IntStream.builder();
        for (PrimitiveIterator.OfInt rest = pattern.codePoints().iterator(); rest.hasNext(); ) {
            int character = rest.nextInt();
            if (character != escape && (character == '%' || character == '_')) {
                built.add(character == '%' ? ANY_TEXT : ANY_CHARACTER);
                continue;
            }
            int literal = character == escape ? escaped(rest) : character;
            String sought = Character.toString(anyCase ? LetterCase.FOLDED.change(literal) : literal);
            for (byte part : sought.getBytes(StandardCharsets.UTF_8)) {
                built.add(part);
            }
        }
        parts = built.add(END).build().toArray();
    }

    /** The character after an escape. */
    static int escaped(PrimitiveIterator.OfInt rest) {
        if (!rest.hasNext()) {
            throw Reason.INVALID_ARGUMENT.because("The pattern ends in its escape character.");
        }
        return rest.nextInt();
    }

    @Override
    public void apply(Call call) {
        call.giveBoolean(matches(call, call.text(0)));
    }

    private boolean matches(Call call, Slice text) {
        byte[] array = text.array();
        int end = text.end();
        int at = text.start();
        int part = 0;
        int retryPart = -1;
        int retryAt = 0;
        while (at < end || parts[part] != END) {
            int wanted = parts[part];
            if (wanted == ANY_TEXT) {
                retryPart = ++part;
                if (parts[part] == END) {
                    return true;
                }
                retryAt = candidate(array, at, end, parts[part]);
                at = retryAt;
            } else if (at == end) {
                return false;
            } else if (wanted == array[at] || wanted == ANY_CHARACTER) {
                at = wanted == ANY_CHARACTER ? text.next(at) : at + 1;
                part++;
            } else if (retryPart < 0) {
                return false;
            } else {
                call.spend(at - retryAt);
                part = retryPart;
                retryAt = candidate(array, text.next(retryAt), end, parts[part]);
                at = retryAt;
            }
        }
        return true;
    }

    /** The first position where a part could match, or the end. */
    private static int candidate(byte[] array, int from, int end, int wanted) {
        int at = from;
        while (wanted < ANY_TEXT && at < end && array[at] != wanted) {
            at++;
        }
        return at;
    }
}
