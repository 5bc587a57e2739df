package io.cellbus.expr.function;

import static io.cellbus.api.stored.Term.Type.BOOLEAN;
import static io.cellbus.api.stored.Term.Type.INTEGER;
import static io.cellbus.api.stored.Term.Type.TEXT;

import com.google.common.math.LongMath;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The functions that measure, search or cut a text. None copies it. */
final class TextParts {
    private TextParts() {}

    static Operation build(Arguments arguments) {
        return switch (arguments.function()) {
            case CHAR_LENGTH ->
                arguments.apply(INTEGER, call -> call.giveLong(call.text(0).characters()), TEXT);
            case OCTET_LENGTH ->
                arguments.apply(INTEGER, call -> call.giveLong(call.text(0).length()), TEXT);
            case SUBSTRING ->
                arguments.count() == 2
                        ? arguments.apply(TEXT, TextParts::substring, TEXT, INTEGER)
                        : arguments.apply(TEXT, TextParts::substring, TEXT, INTEGER, INTEGER);
            case LEFT -> arguments.apply(TEXT, TextParts::left, TEXT, INTEGER);
            case RIGHT -> arguments.apply(TEXT, TextParts::right, TEXT, INTEGER);
            case POSITION -> arguments.apply(INTEGER, TextParts::position, TEXT, TEXT);
            case SPLIT_PART -> arguments.apply(TEXT, TextParts::splitPart, TEXT, TEXT, INTEGER);
            case STARTS_WITH -> arguments.apply(BOOLEAN, TextParts::startsWith, TEXT, TEXT);
            case ENDS_WITH -> arguments.apply(BOOLEAN, TextParts::endsWith, TEXT, TEXT);
            default -> trim(arguments.withDefault(2, Constant.of(" ")).requireCount(2, 2));
        };
    }

    private static void substring(Call call) {
        Slice text = call.text(0);
        long from = call.getLong(1);
        int start = text.advance(text.start(), Math.max(from, 1) - 1);
        if (call.count() == 2) {
            call.givePart(text, start, text.end());
        } else if (call.getLong(2) < 0) {
            call.fail(Fault.FAILED);
        } else {
            long to = Math.max(LongMath.saturatedAdd(from, call.getLong(2)), 1);
            call.givePart(text, start, text.advance(start, to - Math.max(from, 1)));
        }
    }

    private static void left(Call call) {
        Slice text = call.text(0);
        long length = call.getLong(1);
        call.givePart(text, text.start(), text.advance(text.start(), length < 0 ? text.characters() + length : length));
    }

    private static void right(Call call) {
        Slice text = call.text(0);
        long length = Math.max(call.getLong(1), -Long.MAX_VALUE);
        call.givePart(text, text.advance(text.start(), length < 0 ? -length : text.characters() - length), text.end());
    }

    private static void position(Call call) {
        Slice text = call.text(1);
        int found = text.find(call.text(0), text.start());
        call.giveLong(found < 0 ? 0 : text.charactersBefore(found) + 1);
    }

    private static void splitPart(Call call) {
        Slice text = call.text(0);
        Slice delimiter = call.text(1);
        if (call.getLong(2) < 1) {
            call.fail(Fault.FAILED);
            return;
        }
        int start = text.start();
        int end = delimiter.length() == 0 ? -1 : text.find(delimiter, start);
        for (long part = call.getLong(2); part > 1; part--) {
            if (end < 0) {
                start = text.end();
                break;
            }
            start = end + delimiter.length();
            end = text.find(delimiter, start);
        }
        call.givePart(text, start, end < 0 ? text.end() : end);
    }

    private static void startsWith(Call call) {
        Slice text = call.text(0);
        call.giveBoolean(text.hasAt(text.start(), call.text(1)));
    }

    private static void endsWith(Call call) {
        Slice text = call.text(0);
        Slice suffix = call.text(1);
        call.giveBoolean(text.hasAt(text.end() - suffix.length(), suffix));
    }

    private static Operation trim(Arguments arguments) {
        long[] trimmed = arguments
                .constantText(1, "set of characters")
                .codePoints()
                .mapToObj(each -> Character.toString(each).getBytes(StandardCharsets.UTF_8))
                .mapToLong(bytes -> packed(bytes, 0, bytes.length))
                .sorted()
                .distinct()
                .toArray();
        boolean leading = arguments.function() != Term.Function.RTRIM;
        boolean trailing = arguments.function() != Term.Function.LTRIM;
        return RowFunction.of(TEXT, call -> trim(call, trimmed, leading, trailing), arguments.as(0, TEXT));
    }

    private static void trim(Call call, long[] trimmed, boolean leading, boolean trailing) {
        Slice text = call.text(0);
        int start = text.start();
        int end = text.end();
        while (leading && start < end && isAmong(trimmed, text.array(), start, text.next(start))) {
            start = text.next(start);
        }
        while (trailing && start < end && isAmong(trimmed, text.array(), text.previous(end), end)) {
            end = text.previous(end);
        }
        call.givePart(text, start, end);
    }

    private static boolean isAmong(long[] characters, byte[] array, int start, int end) {
        return Arrays.binarySearch(characters, packed(array, start, end)) >= 0;
    }

    /** A character's bytes as one number. */
    private static long packed(byte[] array, int start, int end) {
        long packed = 1;
        for (int at = start; at < end; at++) {
            packed = packed << Byte.SIZE | Byte.toUnsignedInt(array[at]);
        }
        return packed;
    }
}
