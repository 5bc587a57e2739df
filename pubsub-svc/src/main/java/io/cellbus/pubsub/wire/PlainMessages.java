package io.cellbus.pubsub.wire;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.TopicMessage;
import java.util.ArrayList;
import java.util.List;

/** Messages as protobuf, for gRPC clients that know nothing of batches. */
public final class PlainMessages {
    private PlainMessages() {}

    public static List<TopicMessage> of(List<Delivery> deliveries) {
        List<TopicMessage> messages = new ArrayList<>();
        for (Delivery delivery : deliveries) {
            Timestamp published = Timestamps.fromMillis(delivery.getBatch().getPublishTimeMillis());
            String ackPrefix = AckIds.prefixOf(delivery.getTicket());
            DeliveredRecords.forEach(delivery, (record, offset, attempt) -> {
                TopicMessage.Builder plain = TopicMessages.toPlain(record.toMessage())
                        .setTopic(delivery.getTopic())
                        .setPartition(delivery.getPartition())
                        .setOffset(offset)
                        .setPublishTime(published);
                if (attempt > 0) {
                    plain.setAckId(ackPrefix + offset).setAttempt(attempt);
                }
                messages.add(plain.build());
            });
        }
        return messages;
    }
}
