package io.cellbus.expr.vector;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A vector of values, indexed by row. Each row has a {@link Kind}, which marks NULL and lets a JSON column mix values.
 * Text is shared, never copied. For one thread, unless nobody writes.
 */
public final class Column {
    /** Of an EXACT value. */
    public static final int MAX_SCALE = 18;

    /** Besides what its text and long decimals take. */
    public static final int BYTES_PER_ROW = 14;

    private byte[] kinds;
    private byte[] scales;
    private long[] longs;
    private Object[] objects;

    /** 0 makes every row read the first. */
    private final int rowMask;

    private boolean holdsObjects;

    public Column(int capacity) {
        this(capacity, -1);
    }

    private Column(int capacity, int rowMask) {
        this.kinds = new byte[capacity];
        this.scales = new byte[capacity];
        this.longs = new long[capacity];
        this.objects = new Object[capacity];
        this.rowMask = rowMask;
    }

    /** Keeps the rows that still fit. */
    public void resize(int capacity) {
        kinds = Arrays.copyOf(kinds, capacity);
        scales = Arrays.copyOf(scales, capacity);
        longs = Arrays.copyOf(longs, capacity);
        objects = Arrays.copyOf(objects, capacity);
    }

    /** Has in every row what is set in row 0. */
    public static Column constant() {
        return new Column(1, 0);
    }

    public byte kind(int row) {
        return kinds[row & rowMask];
    }

    public boolean isNull(int row) {
        return kind(row) <= Kind.NULL;
    }

    public boolean isTrue(int row) {
        return kind(row) == Kind.TRUE;
    }

    /** Of an EXACT value, unscaled. */
    public long getLong(int row) {
        return longs[row & rowMask];
    }

    public int scale(int row) {
        return scales[row & rowMask];
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(getLong(row));
    }

    /** Of an EXACT or BIG value. */
    public BigDecimal getDecimal(int row) {
        return kind(row) == Kind.BIG
                ? (BigDecimal) objects[row & rowMask]
                : BigDecimal.valueOf(getLong(row), scale(row));
    }

    public byte[] array(int row) {
        return (byte[]) objects[row & rowMask];
    }

    public int start(int row) {
        return (int) (getLong(row) >>> Integer.SIZE);
    }

    public int end(int row) {
        return (int) getLong(row);
    }

    public String getString(int row) {
        return new String(array(row), start(row), end(row) - start(row), StandardCharsets.UTF_8);
    }

    /** For the kinds that carry nothing more. */
    public void setKind(int row, byte kind) {
        kinds[row] = kind;
    }

    public void setNull(int row) {
        kinds[row] = Kind.NULL;
    }

    public void setBoolean(int row, boolean value) {
        kinds[row] = value ? Kind.TRUE : Kind.FALSE;
    }

    public void setLong(int row, long value) {
        setExact(row, value, 0);
    }

    /** The scale is from 0 to {@link #MAX_SCALE}. */
    public void setExact(int row, long unscaled, int scale) {
        kinds[row] = Kind.EXACT;
        longs[row] = unscaled;
        scales[row] = (byte) scale;
    }

    /** Throws {@link Fault#FAILED} past the limit of digits. */
    public void setDecimal(int row, BigDecimal value) {
        if (value.scale() > ExpressionLimits.DIGITS
                || (long) value.precision() - value.scale() > ExpressionLimits.DIGITS) {
            throw Fault.FAILED;
        }
        BigDecimal plain = value.scale() < 0 ? value.setScale(0) : value;
        BigInteger unscaled = plain.unscaledValue();
        if (plain.scale() <= MAX_SCALE && unscaled.bitLength() < Long.SIZE) {
            setExact(row, unscaled.longValue(), plain.scale());
        } else {
            kinds[row] = Kind.BIG;
            setObject(row, plain);
        }
    }

    /** Throws {@link Fault#FAILED} unless it is finite. */
    public void setDouble(int row, double value) {
        if (!Double.isFinite(value)) {
            throw Fault.FAILED;
        }
        kinds[row] = Kind.DOUBLE;
        // The sum turns -0.0 into 0.0, so that equal values have equal bits.
        longs[row] = Double.doubleToRawLongBits(value + 0.0);
    }

    public void setText(int row, byte[] array, int start, int end) {
        setSlice(row, Kind.TEXT, array, start, end);
    }

    public void setSlice(int row, byte kind, byte[] array, int start, int end) {
        kinds[row] = kind;
        longs[row] = (long) start << Integer.SIZE | end;
        setObject(row, array);
    }

    public void copy(int row, Column from, int fromRow) {
        int at = fromRow & from.rowMask;
        byte kind = from.kinds[at];
        kinds[row] = kind;
        longs[row] = from.longs[at];
        scales[row] = from.scales[at];
        if (kind == Kind.BIG || kind >= Kind.TEXT) {
            setObject(row, from.objects[at]);
        }
    }

    private void setObject(int row, Object value) {
        objects[row] = value;
        holdsObjects = true;
    }

    /** Lets go of the arrays that the first rows share. */
    public void forget(int rows) {
        if (holdsObjects) {
            Arrays.fill(objects, 0, rows, null);
            holdsObjects = false;
        }
    }

    /** Copies the selected rows. */
    public void copy(Column from, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            copy(rows[i], from, rows[i]);
        }
    }
}
