package io.cellbus.expr.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Steps through JSON that is known to be valid, so that every string and container has its end. */
public final class JsonBytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = ONES << 7;
    private static final long QUOTES = ONES * '"';
    private static final long BACKSLASHES = ONES * '\\';

    private JsonBytes() {}

    public static int skipSpace(byte[] array, int from) {
        int at = from;
        while (array[at] <= ' ') {
            at++;
        }
        return at;
    }

    /** From the end of a member or an element, to the next one or the closing bracket. */
    public static int skipComma(byte[] array, int from) {
        int at = skipSpace(array, from);
        return array[at] == ',' ? skipSpace(array, at + 1) : at;
    }

    /** The position of the next quote or backslash, sought eight bytes at a time. */
    static int quoteOrEscape(byte[] array, int from) {
        // Most strings are short, and end before a loop would be set up.
        if (from <= array.length - 2 * Long.BYTES) {
            long flags = quotesAndEscapes(array, from);
            if (flags != 0) {
                return from + (Long.numberOfTrailingZeros(flags) >>> 3);
            }
            flags = quotesAndEscapes(array, from + Long.BYTES);
            if (flags != 0) {
                return from + Long.BYTES + (Long.numberOfTrailingZeros(flags) >>> 3);
            }
        }
        return distantQuoteOrEscape(array, from);
    }

    /** Eight bytes, with the first lowest. */
    static long word(byte[] array, int at) {
        return (long) WORDS.get(array, at);
    }

    /** Flags some of eight bytes. Only the lowest flag is sure to be a match. */
    private static long quotesAndEscapes(byte[] array, int at) {
        long word = word(array, at);
        return (((word ^ QUOTES) - ONES) | ((word ^ BACKSLASHES) - ONES)) & ~word & HIGH_BITS;
    }

    private static int distantQuoteOrEscape(byte[] array, int from) {
        int at = from;
        for (; at <= array.length - Long.BYTES; at += Long.BYTES) {
            long flags = quotesAndEscapes(array, at);
            if (flags != 0) {
                return at + (Long.numberOfTrailingZeros(flags) >>> 3);
            }
        }
        while (array[at] != '"' && array[at] != '\\') {
            at++;
        }
        return at;
    }

    /** In any text, where the ASCII that a JSON string holds as it is ends. */
    static int plainAsciiEnd(byte[] array, int from, int end) {
        int at = from;
        for (; at < end && at <= array.length - Long.BYTES; at += Long.BYTES) {
            long word = word(array, at);
            long flags = quotesAndEscapes(array, at) | (((word - ONES * ' ') | word) & HIGH_BITS);
            if (flags != 0) {
                return Math.min(end, at + (Long.numberOfTrailingZeros(flags) >>> 3));
            }
        }
        while (at < end && array[at] >= ' ' && array[at] != '"' && array[at] != '\\') {
            at++;
        }
        return Math.min(at, end);
    }

    /** From inside a string, but not inside an escape. */
    static int closingQuote(byte[] array, int from) {
        int at = quoteOrEscape(array, from);
        while (array[at] != '"') {
            at = quoteOrEscape(array, at + 2);
        }
        return at;
    }

    /** For a value that lies in a container. Returns the position after it. */
    public static int skipValue(byte[] array, int start) {
        byte first = array[start];
        if (first == '"') {
            return closingQuote(array, start + 1) + 1;
        }
        if (opens(first)) {
            return skipRest(array, start + 1);
        }
        int at = start + 1;
        while (array[at] != ',' && !closes(array[at])) {
            at++;
        }
        return at;
    }

    /** From between two tokens of a container, to the position after the container. */
    static int skipRest(byte[] array, int from) {
        int at = from;
        for (int depth = 1; depth > 0; at++) {
            byte next = array[at];
            if (next == '"') {
                at = closingQuote(array, at + 1);
            } else if (opens(next)) {
                depth++;
            } else if (closes(next)) {
                depth--;
            }
        }
        return at;
    }

    /** A square bracket differs from a curly one in this one bit. */
    private static boolean opens(byte character) {
        return (character | 0x20) == '{';
    }

    private static boolean closes(byte character) {
        return (character | 0x20) == '}';
    }
}
