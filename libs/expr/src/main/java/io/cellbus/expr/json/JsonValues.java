package io.cellbus.expr.json;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Payloads;
import io.cellbus.expr.value.Numerals;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Fault;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Kind;
import io.cellbus.expr.vector.Slice;
import java.util.Arrays;

/** Reads JSON values into columns. */
public final class JsonValues {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private JsonValues() {}

    /** Where the one JSON value in unchecked bytes starts, or -1 if they hold anything else. */
    public static int validate(byte[] array, int start, int end) {
        int markEnd = Math.min(start + BYTE_ORDER_MARK.length, end);
        int first = Arrays.equals(array, start, markEnd, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length) ? markEnd : start;
        if (!looksLikeJson(array, first, end)) {
            return -1;
        }
        try {
            Payloads.requireValid(Form.JSON, array, first, end - first);
            return JsonBytes.skipSpace(array, first);
        } catch (CellbusException e) {
            return -1;
        }
    }

    /** Spares most other payloads the cost of a parser and an exception. */
    private static boolean looksLikeJson(byte[] array, int start, int end) {
        int first = start;
        int last = end - 1;
        while (first < last && array[first] <= ' ') {
            first++;
        }
        while (first < last && array[last] <= ' ') {
            last--;
        }
        return first <= last
                && switch (array[first]) {
                    case '{' -> array[last] == '}';
                    case '[' -> array[last] == ']';
                    case '"' -> array[last] == '"';
                    case 't', 'f', 'n' -> last - first < "false".length();
                    default -> isNumeral(array, first, last);
                };
    }

    private static boolean isNumeral(byte[] array, int first, int last) {
        for (int at = first; at <= last; at++) {
            if ("0123456789+-.eE".indexOf(array[at]) < 0) {
                return false;
            }
        }
        return true;
    }

    /** Reads a valid value, and returns the position after it. A string may be left ESCAPED. */
    public static int read(byte[] array, int start, int limit, Column out, int row) {
        return switch (array[start]) {
            case '"' -> readString(array, start + 1, out, row);
            case '{', '[' -> readContainer(array, start, out, row);
            case 't' -> readWord(Kind.TRUE, start + "true".length(), out, row);
            case 'f' -> readWord(Kind.FALSE, start + "false".length(), out, row);
            case 'n' -> readWord(Kind.NULL, start + "null".length(), out, row);
            default -> Numerals.read(array, start, limit, out, row);
        };
    }

    private static int readString(byte[] array, int start, Column out, int row) {
        int stop = JsonBytes.quoteOrEscape(array, start);
        int end = array[stop] == '"' ? stop : JsonBytes.closingQuote(array, stop);
        out.setSlice(row, end == stop ? Kind.TEXT : Kind.ESCAPED, array, start, end);
        return end + 1;
    }

    private static int readContainer(byte[] array, int start, Column out, int row) {
        int end = JsonBytes.skipRest(array, start + 1);
        out.setSlice(row, array[start] == '{' ? Kind.OBJECT : Kind.ARRAY, array, start, end);
        return end;
    }

    private static int readWord(byte kind, int end, Column out, int row) {
        out.setKind(row, kind);
        return end;
    }

    /** Whether a value that was read needs {@link #settle}. */
    public static boolean isUnsettled(byte kind) {
        return kind < Kind.NULL || kind == Kind.ESCAPED;
    }

    /** Counts the fault of a value that was read, or unescapes it, in a column of the frame's stack. */
    public static void settle(Frame frame, Column column, int row) {
        byte kind = column.kind(row);
        if (kind == Kind.ESCAPED) {
            try {
                frame.beginText(row)
                        .append(column.array(row), column.start(row), column.end(row), JsonEscapes::unescape);
                frame.finishText(column, row);
            } catch (Fault fault) {
                frame.mark(row, fault);
                column.setNull(row);
            }
        } else if (kind < Kind.NULL) {
            frame.mark(row, kind == Kind.NOT_JSON ? Fault.NOT_JSON : Fault.WRONG_TYPE);
            column.setNull(row);
        }
    }

    /** Whether a value that was read equals a text, without keeping what it unescapes. */
    public static boolean equalsEscaped(Column escaped, int row, Slice text) {
        byte[] plain = new byte[escaped.end(row) - escaped.start(row)];
        int length = JsonEscapes.unescape(escaped.array(row), escaped.start(row), escaped.end(row), plain, 0);
        return Arrays.equals(plain, 0, length, text.array(), text.start(), text.end());
    }

    /** Turns an ESCAPED value into TEXT, in an array of its own. */
    public static void unescape(Column column, int row) {
        byte[] plain = new byte[column.end(row) - column.start(row)];
        int length = JsonEscapes.unescape(column.array(row), column.start(row), column.end(row), plain, 0);
        column.setText(row, plain, 0, length);
    }
}
