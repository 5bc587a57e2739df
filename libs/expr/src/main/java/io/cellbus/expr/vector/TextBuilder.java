package io.cellbus.expr.vector;

import java.nio.charset.StandardCharsets;

/** Builds one text after another in shared chunks. A chunk is never reused, so a finished text stays valid. */
public final class TextBuilder {
    private static final byte[] EMPTY = {};

    private final int chunkBytes;
    private byte[] chunk = EMPTY;
    private int start;
    private int end;
    private long limit;
    private long allocatedBytes;

    TextBuilder(int chunkBytes) {
        this.chunkBytes = chunkBytes;
    }

    void begin(long maxBytes) {
        end = start;
        limit = maxBytes;
    }

    /** Makes room, or throws {@link Fault#FAILED} if the row cannot afford it. */
    public void reserve(long bytes) {
        int length = end - start;
        if (bytes > limit - length) {
            throw Fault.FAILED;
        }
        if (bytes > chunk.length - end) {
            byte[] larger = new byte[(int) Math.max(chunkBytes, Math.min(limit, Math.max(bytes, length) + length))];
            System.arraycopy(chunk, start, larger, 0, length);
            chunk = larger;
            allocatedBytes += larger.length;
            start = 0;
            end = length;
        }
    }

    public void append(Slice text) {
        append(text.array(), text.start(), text.end());
    }

    public void append(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        append(bytes, 0, bytes.length);
    }

    public void append(byte[] array, int from, int to) {
        reserve(to - from);
        System.arraycopy(array, from, chunk, end, to - from);
        end += to - from;
    }

    /** Appends what a rewriting, which never lengthens, makes of some bytes. */
    public void append(byte[] array, int from, int to, Rewriting rewriting) {
        reserve(to - from);
        end = rewriting.rewrite(array, from, to, chunk, end);
    }

    public void appendCodePoint(int character) {
        reserve(CodePoints.width(character));
        end = CodePoints.write(character, chunk, end);
    }

    /** Returns the text's length. */
    int finish(Column out, int row) {
        out.setText(row, chunk, start, end);
        int length = end - start;
        start = end;
        return length;
    }

    long allocatedBytes() {
        return allocatedBytes;
    }

    void dropLargeChunk() {
        if (chunk.length > chunkBytes) {
            chunk = EMPTY;
            start = 0;
        }
    }

    public interface Rewriting {
        /** Returns where its output ends. */
        int rewrite(byte[] source, int from, int to, byte[] target, int at);
    }
}
