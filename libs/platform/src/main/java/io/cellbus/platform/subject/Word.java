package io.cellbus.platform.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A word of a subject, as a view of its bytes. Comparable, so that a hash table stays quick when words collide. */
final class Word implements Comparable<Word> {
    private static final int GOLDEN_RATIO = 0x9E3779B9;

    private final byte[] array;
    private int start;
    private int end;
    private int hash;

    Word(byte[] array) {
        this.array = array;
    }

    static Word of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        Word word = new Word(bytes);
        word.moveTo(0, bytes.length);
        return word;
    }

    /** Becomes the word that begins at {@code from}, and returns where the next one begins. */
    int moveTo(int from, int limit) {
        int at = from;
        int sum = 0;
        while (at < limit && array[at] != '.') {
            sum = 31 * sum + array[at++];
        }
        start = from;
        end = at;
        // Numbered words have sums that differ in few bits, and would crowd a few buckets.
        hash = sum * GOLDEN_RATIO;
        return at + 1;
    }

    @Override
    public int compareTo(Word other) {
        return Arrays.compare(array, start, end, other.array, other.start, other.end);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Word word && Arrays.equals(array, start, end, word.array, word.start, word.end);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
