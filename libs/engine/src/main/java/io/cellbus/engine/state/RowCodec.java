package io.cellbus.engine.state;

import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Packs values into bytes, for state and checkpoints. A value is its {@link Kind} and then: a scale and eight bytes, if
 * EXACT; eight bytes, if DOUBLE; or a length of four bytes and the text, if BIG or a slice. For one thread.
 */
public final class RowCodec {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FIXED_BYTES = 2 + Long.BYTES;
    private static final int KEPT_BYTES = 64 * 1024;

    private byte[] array = new byte[64];
    private int length;

    /** Starts anew. */
    public RowCodec clear() {
        length = 0;
        if (array.length > KEPT_BYTES) {
            array = new byte[KEPT_BYTES];
        }
        return this;
    }

    /** Starts anew with a row, whose values come back just as they are. */
    public RowCodec row(Column[] columns, int row) {
        clear();
        for (Column column : columns) {
            addValue(column, row);
        }
        return this;
    }

    /** Starts anew with a key. Values that are equal, such as 1.5 and 1.50, give the same bytes. */
    public RowCodec key(Column[] columns, int[] keys, int row) {
        clear();
        for (int key : keys) {
            addKey(columns[key], row);
        }
        return this;
    }

    public void addKey(Column column, int row) {
        byte kind = column.kind(row);
        if (kind == Kind.EXACT) {
            long unscaled = column.getLong(row);
            int scale = column.scale(row);
            for (; scale > 0 && unscaled % 10 == 0; scale--) {
                unscaled /= 10;
            }
            addExact(unscaled, scale);
        } else if (kind == Kind.BIG) {
            Column shortest = new Column(1);
            shortest.setDecimal(0, column.getDecimal(row).stripTrailingZeros());
            addValue(shortest, 0);
        } else {
            addValue(column, row);
        }
    }

    public void addValue(Column column, int row) {
        byte kind = column.kind(row);
        if (kind == Kind.EXACT) {
            addExact(column.getLong(row), column.scale(row));
        } else if (kind >= Kind.TEXT) {
            addSlice(kind, column.array(row), column.start(row), column.end(row));
        } else if (kind == Kind.BIG) {
            byte[] digits = column.getDecimal(row).toString().getBytes(StandardCharsets.US_ASCII);
            addSlice(kind, digits, 0, digits.length);
        } else {
            reserve(FIXED_BYTES);
            array[length++] = (byte) Math.max(kind, Kind.NULL);
            if (kind == Kind.DOUBLE) {
                LONGS.set(array, length, column.getLong(row));
                length += Long.BYTES;
            }
        }
    }

    public void addExact(long unscaled, int scale) {
        reserve(FIXED_BYTES);
        array[length] = Kind.EXACT;
        array[length + 1] = (byte) scale;
        LONGS.set(array, length + 2, unscaled);
        length += FIXED_BYTES;
    }

    private void addSlice(byte kind, byte[] source, int start, int end) {
        reserve(1 + Integer.BYTES + end - start);
        array[length] = kind;
        INTS.set(array, length + 1, end - start);
        System.arraycopy(source, start, array, length + 1 + Integer.BYTES, end - start);
        length += 1 + Integer.BYTES + end - start;
    }

    private void reserve(int bytes) {
        if (bytes > array.length - length) {
            array = Arrays.copyOf(array, Math.max(2 * array.length, length + bytes));
        }
    }

    /** Its first {@link #length} bytes count, until the next call. */
    public byte[] array() {
        return array;
    }

    public int length() {
        return length;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(array, length);
    }

    /** Sets a row's columns, from the first given on, to all the values. Text shares the bytes. */
    public static void read(byte[] bytes, Column[] columns, int first, int row) {
        for (int at = 0, index = first; at < bytes.length; index++) {
            at = read(bytes, at, columns[index], row);
        }
    }

    /** Reads one value, and returns where the next starts. Text shares the bytes. */
    public static int read(byte[] bytes, int at, Column column, int row) {
        byte kind = bytes[at];
        if (kind == Kind.EXACT) {
            column.setExact(row, (long) LONGS.get(bytes, at + 2), bytes[at + 1]);
            return at + FIXED_BYTES;
        }
        if (kind == Kind.DOUBLE) {
            column.setDouble(row, Double.longBitsToDouble((long) LONGS.get(bytes, at + 1)));
            return at + 1 + Long.BYTES;
        }
        if (kind <= Kind.TRUE) {
            column.setKind(row, kind);
            return at + 1;
        }
        int start = at + 1 + Integer.BYTES;
        int end = start + (int) INTS.get(bytes, at + 1);
        if (kind == Kind.BIG) {
            column.setDecimal(row, new BigDecimal(new String(bytes, start, end - start, StandardCharsets.US_ASCII)));
        } else {
            column.setSlice(row, kind, bytes, start, end);
        }
        return end;
    }
}
