package io.cellbus.client;

import com.google.common.base.Strings;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Message;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.v1.TopicMessage;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message with what the cell assigned to it.
 *
 * @param attempt 1 on a subscription's first delivery; 0 from a {@link LogReader}
 * @param topic null unless it comes from a subscription over a pattern
 */
public record Received(
        Message message,
        int partition,
        long offset,
        Instant publishTime,
        int attempt,
        @Nullable String topic) {
    static Received of(TopicMessage plain) {
        return new Received(
                TopicMessages.toMessage(plain),
                plain.getPartition(),
                plain.getOffset(),
                Instant.ofEpochMilli(Timestamps.toMillis(plain.getPublishTime())),
                plain.getAttempt(),
                Strings.emptyToNull(plain.getTopic()));
    }
}
