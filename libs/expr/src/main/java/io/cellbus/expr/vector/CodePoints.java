package io.cellbus.expr.vector;

/** Reads and writes single characters of UTF-8. */
public final class CodePoints {
    /** Stands for one byte that is no part of a well-formed character. */
    public static final int MALFORMED = -1;

    public static final char REPLACEMENT = 0xfffd;
    private static final int MAX_WIDTH = 4;

    private CodePoints() {}

    /** In bytes. */
    public static int width(int character) {
        return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : MAX_WIDTH;
    }

    /** The character that starts at a position before the text's end. */
    public static int at(Slice text, int position) {
        byte[] array = text.array();
        int lead = array[position];
        if (lead >= 0) {
            return lead;
        }
        int width = Integer.numberOfLeadingZeros(~lead << 24);
        if (width == 1 || width > MAX_WIDTH || width > text.end() - position) {
            return MALFORMED;
        }
        int character = lead & (0x7f >> width);
        for (int i = 1; i < width; i++) {
            if (!Slice.continues(array[position + i])) {
                return MALFORMED;
            }
            character = character << 6 | (array[position + i] & 0x3f);
        }
        boolean surrogate = character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE;
        return width(character) == width && !surrogate && Character.isValidCodePoint(character) ? character : MALFORMED;
    }

    /** The character that ends at a position after the text's start. */
    public static int before(Slice text, int position) {
        int start = position - 1;
        while (start > text.start() && position - start < MAX_WIDTH && Slice.continues(text.array()[start])) {
            start--;
        }
        int character = at(text, start);
        return start + width(character) == position ? character : MALFORMED;
    }

    /** Returns where the output ends. */
    public static int write(int character, byte[] target, int at) {
        if (character < 0x80) {
            target[at] = (byte) character;
            return at + 1;
        }
        int following = width(character) - 1;
        target[at] = (byte) ((0xff80 >> following) | (character >> (6 * following)));
        for (int i = 1; i <= following; i++) {
            target[at + i] = (byte) (0x80 | ((character >> (6 * (following - i))) & 0x3f));
        }
        return at + 1 + following;
    }
}
