package io.cellbus.pubsub.schedule;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.MessageStatusRequest;
import org.jspecify.annotations.Nullable;

/** Names one message of a topic, by its offset or its id. */
public record MessageQuery(
        @Nullable Integer partition,
        @Nullable Long offset,
        @Nullable String id,
        @Nullable Timestamp publishedBefore) {
    public MessageQuery {
        if ((offset == null) == (id == null)) {
            throw Reason.INVALID_ARGUMENT.because("Give either offset or id.");
        }
        if ((offset != null && offset < 0) || (id != null && id.isEmpty())) {
            throw Reason.INVALID_ARGUMENT.because("An offset cannot be negative, nor an id empty.");
        }
        if (publishedBefore != null && (id == null || !Timestamps.isValid(publishedBefore))) {
            throw Reason.INVALID_ARGUMENT.because("publishedBefore must be a valid timestamp, and goes with id only.");
        }
    }

    public static MessageQuery of(MessageStatusRequest request) {
        return new MessageQuery(
                request.hasPartition() ? request.getPartition() : null,
                request.hasOffset() ? request.getOffset() : null,
                request.hasId() ? request.getId() : null,
                request.hasPublishedBefore() ? request.getPublishedBefore() : null);
    }

    public static MessageQuery of(CancelScheduledRequest request) {
        return new MessageQuery(
                request.hasPartition() ? request.getPartition() : null,
                request.hasOffset() ? request.getOffset() : null,
                request.hasId() ? request.getId() : null,
                request.hasPublishedBefore() ? request.getPublishedBefore() : null);
    }
}
