package io.cellbus.expr.vector;

/** The limits on expressions that docs/limits.md states. */
public final class ExpressionLimits {
    /** Protobuf parses 100 levels, and the tree may lie inside another message. */
    public static final int DEPTH = 80;

    public static final int TERMS = 20_000;
    public static final int TERMS_BESIDES_LITERALS = 2_000;
    public static final int FIELDS = 256;

    /** With each counted repeat written out. */
    public static final int PATTERN_SIZE = 1_000;

    /** Of the regular expressions. A row of up to 256 KiB can afford to run them all over its every byte. */
    public static final int ALL_PATTERNS_SIZE = 2_000;

    /** On either side of a decimal's point. */
    public static final int DIGITS = 400;

    private ExpressionLimits() {}

    /** The bytes of computed text that may be held at once for a row of this size. */
    static long textBytes(int rowBytes) {
        return 32 * 1024 + 8L * rowBytes;
    }

    /**
     * A step is a byte of computed text, or one part of a pattern tried on one character. However large the row,
     * patterns of 80 parts can read all of it.
     */
    static long steps(int rowBytes) {
        return Math.max(Math.min(256 * 1024 + 2048L * rowBytes, 1 << 29), 80L * rowBytes);
    }
}
