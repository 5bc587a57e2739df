package io.cellbus.platform.dead;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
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

    private static final String PREFIX = "cellbus-dead-";
    private static final String ERROR = PREFIX + "error";
    private static final List<String> ALL =
            List.of(PREFIX + "topic", PREFIX + "partition", PREFIX + "offset", ERROR, SUBSCRIPTION, ATTEMPTS, TARGET);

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
            origin.addTo(headers, PREFIX);
        }
        headers.putAll(details);
        headers.put(ERROR, Texts.cut(error, Limits.ERROR_CHARS));
        return original.withHeaders(headers).withTiming(Timing.NONE);
    }

    /** Empty if the message is no dead letter. */
    public static Optional<Origin> originOf(Message message) {
        return Origin.of(message, PREFIX);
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
