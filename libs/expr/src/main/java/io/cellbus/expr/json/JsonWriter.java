package io.cellbus.expr.json;

import com.google.common.base.Utf8;
import com.google.protobuf.ByteString;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** Writes values as compact JSON in valid UTF-8, into a buffer that grows. For one thread. */
public final class JsonWriter {
    private static final byte[] NULL = ascii("null");
    private static final byte[] TRUE = ascii("true");
    private static final byte[] FALSE = ascii("false");
    private static final byte[] HEX = ascii("0123456789abcdef");

    /** A double of up to six places, in the range that Double.toString spells with no exponent, skips that method. */
    private static final int QUICK_PLACES = 6;

    private static final double QUICK_UNIT = 1e6;
    private static final int MONTHS_IN_YEAR = 12;

    private byte[] array;
    private int size;

    public JsonWriter(int expectedBytes) {
        this.array = new byte[expectedBytes];
    }

    /** Its first {@link #size} bytes count, until the next write. */
    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    public ByteString toByteString() {
        return ByteString.copyFrom(array, 0, size);
    }

    /** Numbers are exact. Times and intervals are ISO 8601 text. */
    public void value(Term.Type type, Column column, int row) {
        switch (column.kind(row)) {
            case Kind.TEXT -> text(column.array(row), column.start(row), column.end(row));
            case Kind.EXACT -> exact(type, column.getLong(row), column.scale(row));
            case Kind.DOUBLE -> approximate(column.getDouble(row));
            case Kind.BIG -> put(ascii(column.getDecimal(row).toPlainString()));
            case Kind.TRUE -> put(TRUE);
            case Kind.FALSE -> put(FALSE);
            case Kind.HUGE, Kind.ARRAY, Kind.OBJECT -> compact(column.array(row), column.start(row), column.end(row));
            default -> put(NULL);
        }
    }

    private void exact(Term.Type type, long value, int scale) {
        if (type == Term.Type.TIMESTAMP || type == Term.Type.DATE) {
            reserve(Digits.TIME_BYTES + 2);
            array[size++] = '"';
            size = type == Term.Type.DATE ? Digits.date(value, array, size) : Digits.time(value, array, size);
            array[size++] = '"';
        } else if (type == Term.Type.INTERVAL || type == Term.Type.MONTHS) {
            text((value < 0 ? "-" : "") + (type == Term.Type.MONTHS ? period(value) : duration(value)));
        } else {
            number(value, scale);
        }
    }

    private static String duration(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS).abs().toString();
    }

    private static String period(long allMonths) {
        long years = Math.abs(allMonths / MONTHS_IN_YEAR);
        long months = Math.abs(allMonths % MONTHS_IN_YEAR);
        return "P" + (years == 0 ? "" : years + "Y") + (months == 0 && years != 0 ? "" : months + "M");
    }

    public void number(long unscaled, int scale) {
        reserve(Digits.NUMBER_BYTES);
        size = Digits.number(unscaled, scale, array, size);
    }

    private void approximate(double value) {
        long unscaled = (long) Math.rint(value * QUICK_UNIT);
        double magnitude = Math.abs(value);
        if (magnitude < 1e-3 || magnitude >= 1e7 || unscaled / QUICK_UNIT != value) {
            put(ascii(Double.toString(value)));
            return;
        }
        int scale = QUICK_PLACES;
        for (; scale > 1 && unscaled % 10 == 0; scale--) {
            unscaled /= 10;
        }
        number(unscaled, scale);
    }

    public void text(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        text(bytes, 0, bytes.length);
    }

    /** Bytes that are not UTF-8 become U+FFFD. */
    public void text(byte[] source, int start, int end) {
        put('"');
        int plainEnd = JsonBytes.plainAsciiEnd(source, start, end);
        put(source, start, plainEnd);
        if (plainEnd < end) {
            if (Utf8.isWellFormed(source, plainEnd, end - plainEnd)) {
                escape(source, plainEnd, end);
            } else {
                byte[] mended = new String(source, plainEnd, end - plainEnd, StandardCharsets.UTF_8)
                        .getBytes(StandardCharsets.UTF_8);
                escape(mended, 0, mended.length);
            }
        }
        put('"');
    }

    private void escape(byte[] source, int start, int end) {
        int copied = start;
        for (int at = start; at < end; at++) {
            byte next = source[at];
            if (next == '"' || next == '\\' || (next >= 0 && next < ' ')) {
                put(source, copied, at);
                copied = at + 1;
                putEscape(next);
            }
        }
        put(source, copied, end);
    }

    private void putEscape(byte character) {
        put('\\');
        int known = "\"\\\n\r\t\b\f".indexOf(character);
        if (known >= 0) {
            put("\"\\nrtbf".charAt(known));
        } else {
            put(new byte[] {'u', '0', '0', HEX[character >> 4], HEX[character & 0xf]});
        }
    }

    /** Leaves out the spaces and line ends between tokens. */
    private void compact(byte[] source, int start, int end) {
        int copied = start;
        for (int at = start; at < end; at++) {
            if (source[at] == '"') {
                at = JsonBytes.closingQuote(source, at + 1);
            } else if (source[at] <= ' ') {
                put(source, copied, at);
                copied = at + 1;
            }
        }
        put(source, copied, end);
    }

    /** Of ASCII. */
    public void put(char character) {
        reserve(1);
        array[size++] = (byte) character;
    }

    public void put(byte[] bytes) {
        put(bytes, 0, bytes.length);
    }

    public void put(byte[] source, int start, int end) {
        reserve(end - start);
        System.arraycopy(source, start, array, size, end - start);
        size += end - start;
    }

    /** Makes room for so many more. */
    public void reserve(int bytes) {
        if (bytes > array.length - size) {
            array = Arrays.copyOf(array, Math.max(2 * array.length, size + bytes));
        }
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
