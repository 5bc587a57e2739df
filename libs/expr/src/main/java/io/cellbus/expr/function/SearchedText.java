package io.cellbus.expr.function;

import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.CodePoints;
import io.cellbus.expr.vector.Slice;
import java.util.function.BooleanSupplier;

/**
 * Shows a call's first argument to RE2/J as UTF-16, without a copy, and charges each search for as far as it reads. A
 * read costs its distance from the one before, which is short, as RE2/J moves steadily on.
 */
final class SearchedText implements CharSequence {
    private final Call call;
    private final Slice text;
    private final long stepsPerChar;
    private final int length;
    private final boolean ascii;

    /** The last character read: its index in UTF-16, its position in the array, and itself. */
    private int index;

    private int position;
    private int character;

    private int searchStart;
    private int readEnd;
    private long affordableEnd;

    SearchedText(Call call, long stepsPerChar) {
        this.call = call;
        this.text = call.text(0);
        this.stepsPerChar = stepsPerChar;
        this.ascii = text.isAscii();
        this.length = ascii ? text.length() : countChars(text);
        this.position = text.start();
        this.character = ascii ? 0 : CodePoints.at(text, position);
    }

    private static int countChars(Slice text) {
        int chars = 0;
        for (int at = text.start(); at < text.end(); ) {
            int next = CodePoints.at(text, at);
            chars += Character.charCount(next);
            at += CodePoints.width(next);
        }
        return chars;
    }

    /** Runs a search that starts at this index, and throws a fault once the row cannot afford to read on. */
    boolean search(int from, BooleanSupplier search) {
        searchStart = from;
        readEnd = from;
        affordableEnd = from + call.frame().stepsLeft(call.row()) / stepsPerChar;
        boolean found = search.getAsBoolean();
        pay();
        return found;
    }

    private void pay() {
        call.spend((readEnd - searchStart) * stepsPerChar);
    }

    /** Where the character at an index, or the end, lies in the array. */
    int positionOf(int wanted) {
        if (ascii) {
            return text.start() + wanted;
        }
        if (wanted == length) {
            return text.end();
        }
        moveTo(wanted);
        return position;
    }

    /** Whether an index lies between the halves of a surrogate pair. */
    boolean splitsPair(int at) {
        return !ascii && at < length && Character.isLowSurrogate(decoded(at));
    }

    @Override
    public char charAt(int at) {
        if (at >= readEnd) {
            readEnd = at + 1;
            if (readEnd > affordableEnd) {
                pay();
            }
        }
        return ascii ? (char) text.array()[text.start() + at] : decoded(at);
    }

    private char decoded(int at) {
        moveTo(at);
        if (Character.isSupplementaryCodePoint(character)) {
            return at == index ? Character.highSurrogate(character) : Character.lowSurrogate(character);
        }
        return character == CodePoints.MALFORMED ? CodePoints.REPLACEMENT : (char) character;
    }

    private void moveTo(int wanted) {
        while (index > wanted) {
            character = CodePoints.before(text, position);
            position -= CodePoints.width(character);
            index -= Character.charCount(character);
        }
        while (index + Character.charCount(character) <= wanted) {
            index += Character.charCount(character);
            position += CodePoints.width(character);
            character = CodePoints.at(text, position);
        }
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return new StringBuilder().append(this, start, end);
    }

    @Override
    public String toString() {
        return subSequence(0, length).toString();
    }
}
