package io.cellbus.cell.publish;

import static io.cellbus.cell.cli.Terminal.count;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.v1.Stored;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Publishes to one destination and counts what becomes of it. For one thread, though any may ask for the count. */
final class Upload {
    /** A larger buffer only keeps more futures alive through each collection; the linger keeps batches full. */
    private static final PublisherOptions BULK =
            PublisherOptions.defaults().withBufferBytes(8L * Limits.MIB).withLinger(Duration.ofMillis(5));

    private final Destination destination;
    private final Codec codec;
    private final long startNanos = System.nanoTime();
    private final LongAdder stored = new LongAdder();
    private final LongAdder duplicates = new LongAdder();
    private final LongAdder unknown = new LongAdder();
    private final AtomicReference<@Nullable CellbusException> failure = new AtomicReference<>();
    private @Nullable Publisher publisher;
    private long bytes;

    Upload(Destination destination, Codec codec) {
        this.destination = destination;
        this.codec = codec;
    }

    long stored() {
        return stored.sum();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    /** Takes a message whose payload has been checked. Throws once an earlier message has failed. */
    void send(Message message) {
        CellbusException earlier = failure.get();
        if (earlier != null) {
            throw earlier;
        }
        bytes += message.payload().size();
        var _ = publisher().publishChecked(message).handle(this::settled);
    }

    /** Waits until all is stored. */
    void finish() {
        try {
            publisher().flush();
        } catch (CellbusException e) {
            throw abandon(e);
        }
    }

    /** Waits for what was sent, and returns the cause with the news of what is stored. */
    CellbusException abandon(CellbusException cause) {
        String also = "";
        try {
            if (publisher != null) {
                publisher.close();
            }
        } catch (CellbusException e) {
            also = e.reason() == cause.reason() ? "" : " Also, " + e.getMessage();
        }
        // After a failed send, later lines may have got through where earlier ones did not.
        String which = hasFailed() ? ", perhaps not the first ones" : " before that";
        String outcome = stored() == 0 ? " Nothing was stored" : " Stored " + count(stored(), "line") + which;
        String doubt = unknown.sum() == 0 ? "." : ", but " + count(unknown.sum(), "more line") + " may have been.";
        return cause.reason().because(cause.getMessage() + also + outcome + doubt, cause);
    }

    String summary() {
        String repeated =
                duplicates.sum() == 0 ? "" : "; " + count(duplicates.sum(), "duplicate") + " stored only once";
        return String.format(
                Locale.ROOT,
                "Published %s (%s) to %s in %.1f s%s.",
                count(stored(), "message"),
                count(bytes, "byte"),
                destination.title(),
                (System.nanoTime() - startNanos) / 1e9,
                repeated);
    }

    private boolean settled(@Nullable Receipt receipt, @Nullable Throwable thrown) {
        if (receipt != null) {
            stored.increment();
            if (receipt.duplicate()) {
                duplicates.increment();
            }
        } else if (thrown instanceof CellbusException refusal) {
            failure.compareAndSet(null, refusal);
            unknown.add(refusal.stored() == Stored.NO ? 0 : 1);
        }
        return receipt != null;
    }

    private Publisher publisher() {
        if (publisher == null) {
            try {
                publisher = destination.open(BULK.withCodec(codec));
            } catch (CellbusException e) {
                failure.set(e);
                throw e;
            }
        }
        return publisher;
    }
}
