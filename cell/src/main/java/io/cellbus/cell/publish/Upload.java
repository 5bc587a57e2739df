package io.cellbus.cell.publish;

import static io.cellbus.cell.cli.Terminal.count;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.cell.cli.Lookup;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.PublisherOptions;
import io.cellbus.client.Receipt;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Publishes to one topic and counts what becomes of it. For one thread, though any may ask for the count. */
final class Upload {
    /** A larger buffer only keeps more futures alive through each collection; the linger keeps batches full. */
    private static final PublisherOptions BULK =
            PublisherOptions.defaults().withBufferBytes(8L * Limits.MIB).withLinger(Duration.ofMillis(5));

    private final Cellbus cell;
    private final String topic;
    private final Codec codec;
    private final boolean topicExisted;
    private final long startNanos = System.nanoTime();
    private final LongAdder stored = new LongAdder();
    private final LongAdder duplicates = new LongAdder();
    private final LongAdder unknown = new LongAdder();
    private final AtomicReference<@Nullable CellbusException> failure = new AtomicReference<>();
    private @Nullable Publisher publisher;
    private long bytes;

    /** Fails at once if the cell cannot be used, before any input is read. */
    Upload(Cellbus cell, String topic, Codec codec) {
        this.cell = cell;
        this.topic = topic;
        this.codec = codec;
        this.topicExisted = Lookup.ifFound(() -> cell.getTopic(topic)).isPresent();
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
                topic,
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

    /** Made at the first message, so that an input that is refused leaves no topic behind. */
    private Publisher publisher() {
        if (publisher == null) {
            if (!topicExisted) {
                createTopic();
            }
            publisher = cell.publisher(topic, BULK.withCodec(codec));
        }
        return publisher;
    }

    private void createTopic() {
        try {
            // A pipe may have been silent for long, and a put would reset a topic that was made meanwhile.
            if (Lookup.ifFound(() -> cell.getTopic(topic)).isEmpty()) {
                cell.putTopic(Topic.newBuilder().setName(topic).build());
                Terminal.note("Created topic " + topic + ".");
            }
        } catch (CellbusException e) {
            CellbusException explained = e.reason() == Reason.PERMISSION_DENIED
                    ? Reason.NOT_FOUND.because("There is no topic " + topic + ", and the token may not create it.", e)
                    : e;
            failure.set(explained);
            throw explained;
        }
    }
}
