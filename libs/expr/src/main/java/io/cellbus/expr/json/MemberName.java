package io.cellbus.expr.json;

import org.jspecify.annotations.Nullable;

/**
 * The name that stood at one place in the last object, and the steps that it matched. Neighbouring messages mostly
 * have the same names in the same order, and comparing a name is quicker than reading it. For one thread.
 */
final class MemberName {
    private static final int KEPT_BYTES = 3 * Long.BYTES;

    /** The places after these share one name. */
    private static final int PLACES = 64;

    /** The longest escape that gives one byte. */
    private static final int ESCAPE_BYTES = 6;

    private final PathNode object;
    private final int place;
    private @Nullable MemberName next;

    /** The source, from the opening quote to the colon, and the bits that it fills. At first nothing equals it. */
    private long first = -1;

    private long second;
    private long third;
    private long firstBits;
    private long secondBits;
    private long thirdBits;
    private int sourceBytes;

    /** How well it matches each of the object's steps, from {@link #firstMatch} up to {@link #matchesEnd}. */
    byte[] matches = {};

    int firstMatch;
    int matchesEnd;

    MemberName(PathNode object, int place) {
        this.object = object;
        this.place = place;
    }

    MemberName next() {
        if (next == null) {
            next = place == PLACES ? this : new MemberName(object, place + 1);
        }
        return next;
    }

    /** Becomes the name that starts at this quote, and returns the position after its colon. */
    int read(byte[] array, int at) {
        if (at <= array.length - KEPT_BYTES
                && (JsonBytes.word(array, at) & firstBits) == first
                && (sourceBytes <= Long.BYTES
                        || ((JsonBytes.word(array, at + Long.BYTES) & secondBits) == second
                                && (JsonBytes.word(array, at + 2 * Long.BYTES) & thirdBits) == third))) {
            return at + sourceBytes;
        }
        return readAnew(array, at);
    }

    private int readAnew(byte[] array, int at) {
        int start = at + 1;
        int quote = JsonBytes.quoteOrEscape(array, start);
        firstMatch = 0;
        matchesEnd = 0;
        if (array[quote] == '"') {
            match(array, start, quote - start);
        } else {
            quote = JsonBytes.closingQuote(array, quote);
            if ((quote - start) / ESCAPE_BYTES <= object.longestName) {
                byte[] name = new byte[quote - start];
                match(name, 0, JsonEscapes.unescape(array, start, quote, name, 0));
            }
        }
        int end = JsonBytes.skipSpace(array, quote + 1) + 1;
        keep(array, at, end - at);
        return end;
    }

    private void match(byte[] name, int start, int length) {
        if ((object.nameLengths >>> length & 1) == 0) {
            return;
        }
        PathNode[] steps = object.members;
        for (int i = 0; i < steps.length; i++) {
            int match = steps[i].name.length == length ? steps[i].match(name, start) : PathNode.DIFFERENT;
            if (match != PathNode.DIFFERENT) {
                matches = matches.length == 0 ? new byte[steps.length] : matches;
                firstMatch = matchesEnd == 0 ? i : firstMatch;
                matchesEnd = i + 1;
            }
            if (matchesEnd > 0) {
                matches[i] = (byte) match;
            }
        }
    }

    private void keep(byte[] array, int at, int length) {
        sourceBytes = length;
        if (length > KEPT_BYTES || at > array.length - KEPT_BYTES) {
            firstBits = 0;
            first = -1;
            return;
        }
        firstBits = bitsOf(length);
        secondBits = bitsOf(length - Long.BYTES);
        thirdBits = bitsOf(length - 2 * Long.BYTES);
        first = JsonBytes.word(array, at) & firstBits;
        second = JsonBytes.word(array, at + Long.BYTES) & secondBits;
        third = JsonBytes.word(array, at + 2 * Long.BYTES) & thirdBits;
    }

    private static long bitsOf(int bytes) {
        return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(bytes, 0))) - 1;
    }
}
