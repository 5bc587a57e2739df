package io.cellbus.expr.vector;

/** What one row of a column holds. Bytes rather than an enum, as a column keeps them in an array. */
public final class Kind {
    /** A NULL whose fault has yet to be counted. */
    public static final byte NOT_JSON = -2;

    /** Likewise. */
    public static final byte WRONG_TYPE = -1;

    public static final byte NULL = 0;
    public static final byte FALSE = 1;
    public static final byte TRUE = 2;

    /** A long and a scale. With scale 0 also an INTEGER, MONTHS, or the microseconds of a time or an INTERVAL. */
    public static final byte EXACT = 3;

    /** A decimal too long for EXACT. */
    public static final byte BIG = 4;

    public static final byte DOUBLE = 5;

    /** This kind and those after it are slices of an array. */
    public static final byte TEXT = 6;

    /** The source of a JSON string that has yet to be unescaped. No operation gives one. */
    public static final byte ESCAPED = 7;

    /** The source of a JSON number that is past the limit of digits. */
    public static final byte HUGE = 8;

    public static final byte ARRAY = 9;
    public static final byte OBJECT = 10;

    private Kind() {}

    public static boolean isDecimal(byte kind) {
        return kind == EXACT || kind == BIG;
    }

    public static boolean isBoolean(byte kind) {
        return kind == FALSE || kind == TRUE;
    }
}
