package io.cellbus.platform.dead;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Texts;
import io.cellbus.api.Timing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a dead letter says of where it came from and why it was set aside. */
public final class DeadLetterHeaders {
    public static final String SUBSCRIPTION = "cellbus-dead-subscription";
    public static final String ATTEMPTS = "cellbus-dead-attempts";
    /** The topic that refused the message. */
    public static final String TARGET = "cellbus-dead-target";

    private static final String TOPIC = "cellbus-dead-topic";
    private static final String PARTITION = "cellbus-dead-partition";
    private static final String OFFSET = "cellbus-dead-offset";
    private static final String ERROR = "cellbus-dead-error";
    private static final List<String> ALL = List.of(TOPIC, PARTITION, OFFSET, ERROR, SUBSCRIPTION, ATTEMPTS, TARGET);

    /** Where a message was before it was dead-lettered. */
    public record Origin(String topic, int partition, long offset) {}

    private DeadLetterHeaders() {}

    /**
     * The dead letter, whose headers fit {@link Limits#DEAD_LETTER_HEADERS_BYTES}. It has no delivery time and no
     * expiry, so that whoever reads dead letters gets it.
     *
     * @param origin null for a message that no topic has held
     * @param details under the names that this class declares
     */
    public static Message mark(Message original, @Nullable Origin origin, String error, Map<String, String> details) {
        Map<String, String> headers = new LinkedHashMap<>();
        if (origin != null) {
            headers.put(TOPIC, origin.topic());
            headers.put(PARTITION, Integer.toString(origin.partition()));
            headers.put(OFFSET, Long.toString(origin.offset()));
        }
        headers.putAll(details);
        headers.put(ERROR, Texts.cut(error, Limits.ERROR_CHARS));
        return original.withHeaders(headers).withTiming(Timing.NONE);
    }

    /** Empty if the message is no dead letter. */
    public static Optional<Origin> originOf(Message message) {
        String topic = message.headers().get(TOPIC);
        Integer partition = Ints.tryParse(message.headers().getOrDefault(PARTITION, ""));
        Long offset = Longs.tryParse(message.headers().getOrDefault(OFFSET, ""));
        return topic == null || partition == null || offset == null
                ? Optional.empty()
                : Optional.of(new Origin(topic, partition, offset));
    }

    public static String errorOf(Message letter) {
        return letter.headers().getOrDefault(ERROR, "");
    }

    /** The letter's other headers. */
    public static Map<String, String> without(Message letter) {
        Map<String, String> headers = new LinkedHashMap<>(letter.headers());
        ALL.forEach(headers::remove);
        return headers;
    }
}
