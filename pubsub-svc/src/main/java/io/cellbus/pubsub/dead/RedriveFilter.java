package io.cellbus.pubsub.dead;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.pubsub.catalog.TopicSpecs;
import java.util.function.Predicate;

/** The conditions of a redrive on a dead letter's copy. All that are given must hold. */
public record RedriveFilter(RedriveRequest request) implements Predicate<Copy> {
    public RedriveFilter {
        if (!Timestamps.isValid(request.getDeadSince()) || !Timestamps.isValid(request.getDeadBefore())) {
            throw Reason.INVALID_ARGUMENT.because("deadSince and deadBefore must be valid timestamps.");
        }
    }

    /** Throws unless the partition and offset, if given, name a place in the topic. */
    public void requirePlaceIn(Topic topic) {
        TopicSpecs.requirePartition(topic, request.getPartition());
        if (request.hasOffset()) {
            TopicSpecs.requirePartitionForOffset(topic, request.hasPartition());
        }
    }

    /** Whether the outcome tells something of what messages hold. */
    public boolean looksInside() {
        return request.hasKey()
                || request.hasKeyBase64()
                || request.hasSubject()
                || request.getHeadersCount() > 0
                || request.hasErrorContains();
    }

    @Override
    public boolean test(Copy copy) {
        Message message = copy.message();
        Timestamp died = Timestamps.fromMillis(copy.timeMillis());
        return (!request.hasId() || request.getId().equals(message.id()))
                && (!request.hasKey() || request.getKeyBytes().equals(message.key()))
                && (!request.hasKeyBase64() || request.getKeyBase64().equals(message.key()))
                && (!request.hasSubject() || request.getSubject().equals(message.subject()))
                && message.headers()
                        .entrySet()
                        .containsAll(request.getHeadersMap().entrySet())
                && copy.error().contains(request.getErrorContains())
                && Timestamps.compare(died, request.getDeadSince()) >= 0
                && (!request.hasDeadBefore() || Timestamps.compare(died, request.getDeadBefore()) < 0);
    }
}
