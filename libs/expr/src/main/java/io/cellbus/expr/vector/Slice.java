package io.cellbus.expr.vector;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A movable view of UTF-8 text. A key may be any bytes, so nothing here relies on the text being well formed. */
public final class Slice {
    /** Searching for a longer text byte by byte could take quadratic time. */
    private static final int SHORT_BYTES = 16;

    private static final byte[] EMPTY = {};

    private byte[] array = EMPTY;
    private int start;
    private int end;

    Slice view(Column column, int row) {
        array = column.array(row);
        start = column.start(row);
        end = column.end(row);
        return this;
    }

    public byte[] array() {
        return array;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    public int length() {
        return end - start;
    }

    /** Moves this view off the spaces and line ends around the text. */
    public Slice stripped() {
        while (start < end && Character.isWhitespace(array[start])) {
            start++;
        }
        while (start < end && Character.isWhitespace(array[end - 1])) {
            end--;
        }
        return this;
    }

    public boolean isAscii() {
        int bits = 0;
        for (int at = start; at < end; at++) {
            bits |= array[at];
        }
        return bits >= 0;
    }

    public int characters() {
        return charactersBefore(end);
    }

    public int charactersBefore(int position) {
        int characters = 0;
        for (int at = start; at < position; at = next(at)) {
            characters++;
        }
        return characters;
    }

    /** Where the character after the one at this position starts. */
    public int next(int position) {
        int at = position + 1;
        while (at < end && continues(array[at])) {
            at++;
        }
        return at;
    }

    public int previous(int position) {
        int at = position - 1;
        while (at > start && continues(array[at])) {
            at--;
        }
        return at;
    }

    /** The position so many characters on, or the end. */
    public int advance(int position, long characters) {
        int at = position;
        for (long left = characters; left > 0 && at < end; left--) {
            at = next(at);
        }
        return at;
    }

    static boolean continues(byte part) {
        return (part & 0xc0) == 0x80;
    }

    public boolean hasAt(int position, Slice part) {
        return position >= start
                && part.length() <= end - position
                && Arrays.equals(array, position, position + part.length(), part.array, part.start, part.end);
    }

    /** The first position of a text from this one on, or -1. */
    public int find(Slice sought, int from) {
        int length = sought.length();
        int probe = Math.min(length, SHORT_BYTES);
        for (int at = from; at <= end - length; at++) {
            int same = 0;
            while (same < probe && array[at + same] == sought.array[sought.start + same]) {
                same++;
            }
            if (same == probe) {
                return probe == length ? at : findLong(sought, at);
            }
        }
        return -1;
    }

    /** Knuth, Morris and Pratt's search. */
    private int findLong(Slice sought, int from) {
        int[] borders = new int[sought.length()];
        for (int i = 1; i < borders.length; i++) {
            borders[i] = sought.extend(borders, borders[i - 1], sought.array[sought.start + i]);
        }
        int matched = 0;
        for (int at = from; at < end; at++) {
            matched = sought.extend(borders, matched, array[at]);
            if (matched == borders.length) {
                return at + 1 - matched;
            }
        }
        return -1;
    }

    private int extend(int[] borders, int matched, byte next) {
        int kept = matched;
        while (kept > 0 && array[start + kept] != next) {
            kept = borders[kept - 1];
        }
        return array[start + kept] == next ? kept + 1 : 0;
    }

    @Override
    public String toString() {
        return new String(array, start, length(), StandardCharsets.UTF_8);
    }
}
