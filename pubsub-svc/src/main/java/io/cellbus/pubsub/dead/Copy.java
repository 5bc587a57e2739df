package io.cellbus.pubsub.dead;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Timing;
import io.cellbus.pubsub.catalog.Subscribed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A message as it lies in a dead-letter topic. */
public record Copy(Message message, long timeMillis) {
    /** Room for the headers added here, on a message that is already at the limit. */
    public static final int HEADERS_LIMIT = Limits.HEADERS_BYTES + 16 * Limits.KIB;

    private static final String TOPIC = "cellbus-dead-topic";
    private static final String SUBSCRIPTION = "cellbus-dead-subscription";
    private static final String PARTITION = "cellbus-dead-partition";
    private static final String OFFSET = "cellbus-dead-offset";
    private static final String ATTEMPTS = "cellbus-dead-attempts";
    private static final String ERROR = "cellbus-dead-error";

    /** It has no delivery time and no expiry, so that whoever reads dead letters gets it. */
    public static Message of(
            Message original, Subscribed subscribed, int partition, long offset, int attempts, String error) {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put(TOPIC, subscribed.topic().name());
        headers.put(SUBSCRIPTION, subscribed.subscription().name());
        headers.put(PARTITION, Integer.toString(partition));
        headers.put(OFFSET, Long.toString(offset));
        headers.put(ATTEMPTS, Integer.toString(attempts));
        headers.put(ERROR, error);
        return original.withHeaders(headers).withTiming(Timing.NONE);
    }

    /** Where a message was before it was dead-lettered. */
    public record Origin(String topic, int partition, long offset) {}

    /** Empty if the message is no dead letter. */
    public static Optional<Origin> originOf(Message message) {
        String topic = message.headers().get(TOPIC);
        Integer partition = Ints.tryParse(message.headers().getOrDefault(PARTITION, ""));
        Long offset = Longs.tryParse(message.headers().getOrDefault(OFFSET, ""));
        return topic == null || partition == null || offset == null
                ? Optional.empty()
                : Optional.of(new Origin(topic, partition, offset));
    }

    public String error() {
        return message.headers().getOrDefault(ERROR, "");
    }

    /** The message without what was added to it. */
    public Message original() {
        Map<String, String> headers = new LinkedHashMap<>(message.headers());
        List.of(TOPIC, SUBSCRIPTION, PARTITION, OFFSET, ATTEMPTS, ERROR).forEach(headers::remove);
        return new Message(
                message.id(),
                message.key(),
                message.subject(),
                headers,
                message.form(),
                message.payload(),
                null,
                message.tombstone(),
                Timing.NONE,
                message.schemaVersion());
    }
}
