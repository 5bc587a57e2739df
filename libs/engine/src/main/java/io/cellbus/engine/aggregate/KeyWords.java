package io.cellbus.engine.aggregate;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Turns group keys into two words and back. One integer, or one text of up to 15 bytes, is held in the words themselves.
 * Any other key is packed and kept here, and its first word is its slot. The second word's top byte tells which it is.
 */
final class KeyWords {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int BYTES = 2 * Long.BYTES;

    /** For text the top byte is its length. */
    private static final int TAG_SHIFT = Long.SIZE - Byte.SIZE;

    private static final long INTEGER = (long) BYTES << TAG_SHIFT;
    private static final long PACKED = (BYTES + 1L) << TAG_SHIFT;

    private final int[] keys;
    private final KeyTable packed;
    private final RowCodec codec = new RowCodec();
    private final Column[] scratch = {new Column(1)};

    /** Where the text of results is written. What has been written stays. */
    private byte[] texts = {};

    private int textsEnd;

    KeyWords(int[] keys, Budget budget) {
        this.keys = keys;
        this.packed = new KeyTable(budget);
    }

    /** Writes the key of a row to the words from an index on. */
    void fromRow(Column[] columns, int row, long[] words, int at) {
        if (keys.length != 1 || !inline(columns[keys[0]], row, words, at)) {
            codec.key(columns, keys, row);
            fromBytes(codec.array(), codec.length(), words, at);
        }
    }

    /** The same for a key as {@link RowCodec#key} packs it. */
    void fromBytes(byte[] key, int length, long[] words, int at) {
        if (keys.length == 1 && length <= 2 * BYTES) {
            RowCodec.read(key, 0, scratch[0], 0);
            if (inline(scratch[0], 0, words, at)) {
                return;
            }
        }
        words[at] = packed.intern(key, length);
        words[at + 1] = PACKED;
    }

    private static boolean inline(Column column, int row, long[] words, int at) {
        if (column.kind(row) == Kind.EXACT && column.scale(row) == 0) {
            words[at] = column.getLong(row);
            words[at + 1] = INTEGER;
            return true;
        }
        int start = column.start(row);
        int length = column.end(row) - start;
        if (column.kind(row) != Kind.TEXT || length >= BYTES) {
            return false;
        }
        byte[] text = column.array(row);
        if (start > text.length - BYTES) {
            text = Arrays.copyOfRange(text, start, start + BYTES);
            start = 0;
        }
        words[at] = (long) LONGS.get(text, start) & lowBytes(length);
        words[at + 1] = ((long) LONGS.get(text, start + Long.BYTES) & lowBytes(length - Long.BYTES))
                | (long) length << TAG_SHIFT;
        return true;
    }

    private static long lowBytes(int count) {
        return count >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(count, 0))) - 1;
    }

    /** Sets the first columns of a row. */
    void toRow(long first, long second, Column[] columns, int row) {
        if (second == INTEGER) {
            columns[0].setLong(row, first);
        } else if (second == PACKED) {
            RowCodec.read(packed.key((int) first), columns, 0, row);
        } else {
            if (textsEnd > texts.length - BYTES) {
                texts = new byte[64 * BYTES];
                textsEnd = 0;
            }
            int start = textsEnd;
            LONGS.set(texts, start, first);
            LONGS.set(texts, start + Long.BYTES, second);
            textsEnd += (int) (second >>> TAG_SHIFT);
            columns[0].setText(row, texts, start, textsEnd);
        }
    }

    byte[] toBytes(long first, long second) {
        if (second == PACKED) {
            return packed.key((int) first);
        }
        toRow(first, second, scratch, 0);
        return codec.row(scratch, 0).toBytes();
    }

    void forget(long first, long second) {
        if (second == PACKED) {
            packed.remove((int) first);
        }
    }

    /** It must not be used again. */
    void release() {
        packed.release();
    }
}
