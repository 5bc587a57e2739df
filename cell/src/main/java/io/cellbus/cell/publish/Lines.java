package io.cellbus.cell.publish;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a stream at LF or CRLF without decoding it. A line's bytes stay valid, as no buffer is used twice. */
final class Lines {
    private static final int CHUNK_BYTES = 256 * 1024;
    private static final byte[] UTF8_BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private final InputStream in;
    private final int maxLineBytes;
    private byte[] buffer = new byte[0];
    private int start;
    private int end;
    private boolean exhausted;
    private long number;

    Lines(InputStream in, int maxLineBytes) {
        this.in = in;
        this.maxLineBytes = maxLineBytes;
    }

    /** Of the line last returned or refused, from 1. */
    long number() {
        return number;
    }

    /** Returns a line as soon as its end has arrived, and null after the last. */
    @Nullable
    Region next() throws IOException {
        number++;
        int length = 0;
        while (true) {
            length = indexOfNewline(start + length) - start;
            if (start + length < end) {
                return take(length, 1);
            }
            if (exhausted) {
                return length == 0 ? null : take(length, 0);
            }
            requireShort(length - UTF8_BOM.length - 1);
            fill();
        }
    }

    private int indexOfNewline(int from) {
        byte[] bytes = buffer;
        for (int i = from; i < end; i++) {
            if (bytes[i] == '\n') {
                return i;
            }
        }
        return end;
    }

    private Region take(int length, int terminator) {
        int from = start;
        int to = start + length;
        start = to + terminator;
        if (number == 1
                && Arrays.equals(buffer, from, Math.min(from + UTF8_BOM.length, to), UTF8_BOM, 0, UTF8_BOM.length)) {
            from += UTF8_BOM.length;
        }
        if (to > from && buffer[to - 1] == '\r') {
            to--;
        }
        requireShort(to - from);
        return new Region(buffer, from, to - from);
    }

    private void requireShort(int length) {
        if (length > maxLineBytes) {
            throw Reason.TOO_LARGE.because("The line is longer than the " + maxLineBytes
                    + " bytes that a message may have. Split it, with one message on each line.");
        }
    }

    private void fill() throws IOException {
        if (end == buffer.length) {
            int kept = end - start;
            buffer = Arrays.copyOfRange(buffer, start, start + Math.max(CHUNK_BYTES, 2 * kept));
            start = 0;
            end = kept;
        }
        int read = in.read(buffer, end, buffer.length - end);
        exhausted = read < 0;
        end += Math.max(read, 0);
    }
}
