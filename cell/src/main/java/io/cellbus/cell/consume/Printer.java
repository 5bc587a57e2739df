package io.cellbus.cell.consume;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.Region;
import io.cellbus.client.Received;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages, one a line. Any thread may call it.
 *
 * <p>A failed write is reported by every later {@link #flush} and not by {@link #print}: a handler that threw would
 * use up one of the message's attempts for no fault of the message.
 */
final class Printer {
    enum Style {
        PAYLOAD,
        JSON
    }

    private final OutputStream out;
    private final Style style;
    private @Nullable IOException failure;
    private long printed;

    Printer(OutputStream out, Style style) {
        this.out = new BufferedOutputStream(out, 64 * Limits.KIB);
        this.style = style;
    }

    synchronized void print(Received received) {
        printed++;
        if (failure != null) {
            return;
        }
        try {
            if (style == Style.JSON) {
                MessageJson.write(received, out);
            } else {
                Region payload = Region.of(received.message().payload());
                out.write(payload.array(), payload.start(), payload.length());
            }
            out.write('\n');
        } catch (IOException e) {
            failure = e;
        }
    }

    synchronized long printed() {
        return printed;
    }

    /** Returns only if every message so far is written. */
    synchronized void flush() throws IOException {
        try {
            if (failure == null) {
                out.flush();
                return;
            }
        } catch (IOException e) {
            failure = e;
        }
        throw new IOException("Cannot write to standard output: " + failure.getMessage() + ".", failure);
    }
}
