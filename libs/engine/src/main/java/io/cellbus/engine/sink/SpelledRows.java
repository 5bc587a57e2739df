package io.cellbus.engine.sink;

/** The JSON of a batch's first {@code count} rows, one after another. */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
public record SpelledRows(byte[] json, int[] ends, int count) {
    public static final SpelledRows NONE = new SpelledRows(new byte[0], new int[0], 0);
}
