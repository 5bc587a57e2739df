package io.cellbus.pubsub.dead;

import com.google.common.collect.ImmutableMap;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
import io.cellbus.api.Timing;
import io.cellbus.platform.dead.DeadLetterHeaders;
import io.cellbus.pubsub.catalog.Subscribed;

/** A message as it lies in a subscription's dead-letter topic. */
public record Copy(Message message, long timeMillis) {
    public static Message of(
            Message original, Subscribed subscribed, int partition, long offset, int attempts, String error) {
        return DeadLetterHeaders.mark(
                original,
                new Origin(subscribed.topic().name(), partition, offset),
                error,
                ImmutableMap.of(
                        DeadLetterHeaders.SUBSCRIPTION,
                        subscribed.subscription().name(),
                        DeadLetterHeaders.ATTEMPTS,
                        Integer.toString(attempts)));
    }

    public String error() {
        return DeadLetterHeaders.errorOf(message);
    }

    /** The message without what was added to it. */
    public Message original() {
        return new Message(
                message.id(),
                message.key(),
                message.subject(),
                DeadLetterHeaders.without(message),
                message.form(),
                message.payload(),
                null,
                message.tombstone(),
                Timing.NONE,
                message.schemaVersion());
    }
}
