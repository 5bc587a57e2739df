package io.cellbus.client;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Message;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.v1.TopicMessage;
import java.time.Instant;

/**
 * A message with what the cell assigned to it.
 *
 * @param attempt 1 on a subscription's first delivery; 0 from a {@link LogReader}
 */
public record Received(Message message, int partition, long offset, Instant publishTime, int attempt) {
    static Received of(TopicMessage plain) {
        return new Received(
                TopicMessages.toMessage(plain),
                plain.getPartition(),
                plain.getOffset(),
                Instant.ofEpochMilli(Timestamps.toMillis(plain.getPublishTime())),
                plain.getAttempt());
    }
}
