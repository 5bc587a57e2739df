package io.cellbus.pubsub.schedule;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Reason;
import io.cellbus.api.Timing;
import io.cellbus.api.v1.MessagePlace;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.IdSearch;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;

/** Finds single messages, and tells what holds for them under every subscription. For the session's context only. */
public record Messages(Logs logs, Schedule schedule, InstantSource clock) {
    public PendingMessages pending() {
        return new PendingMessages(schedule, logs.stored(), clock);
    }

    /** Fails with NOT_FOUND if no such message was ever stored, or none with the id is left. */
    public Future<MessagePlace> locate(Resource<Topic> topic, MessageQuery query) {
        Integer partition = query.partition();
        Long offset = query.offset();
        if (partition != null) {
            TopicSpecs.requirePartition(topic.spec(), partition);
        }
        List<LeaseKey> partitions = partition == null ? Logs.keys(topic) : List.of(Logs.key(topic, partition));
        if (offset == null) {
            return search(partitions, query).map(found -> place(topic, found.partition(), found.offset()));
        }
        TopicSpecs.requirePartitionForOffset(topic.spec(), partition != null);
        return logs.endOffsets(partitions).map(ends -> {
            if (offset >= ends.getFirst()) {
                throw Reason.NOT_FOUND.because(
                        "No message has that offset yet. The next will get " + ends.getFirst() + ".");
            }
            return place(topic, partitions.getFirst().part(), offset);
        });
    }

    private Future<IdSearch.Found> search(List<LeaseKey> partitions, MessageQuery query) {
        Timestamp before = query.publishedBefore();
        IdSearch search =
                new IdSearch(logs.stored(), clock, ByteString.copyFromUtf8(Objects.requireNonNull(query.id())));
        return (before == null
                        ? logs.endOffsets(partitions)
                        : logs.stored().offsetsAt(partitions, Timestamps.toMillis(before)))
                .compose(ends -> search.run(partitions, ends))
                .map(found ->
                        found.orElseThrow(() -> Reason.NOT_FOUND.because("The topic holds no message with that id.")));
    }

    private static MessagePlace place(Resource<Topic> topic, int partition, long offset) {
        return MessagePlace.newBuilder()
                .setTopic(topic.name())
                .setPartition(partition)
                .setOffset(offset)
                .build();
    }

    /** A status without its subscriptions. */
    public Future<MessageStatus> describe(Resource<Topic> topic, MessageQuery query) {
        return locate(topic, query).compose(place -> {
            LeaseKey partition = Logs.key(topic, place.getPartition());
            long offset = place.getOffset();
            return logs.stored()
                    .readAt(partition, offset, 0, offset)
                    .compose(batch -> schedule.isCancelled(partition, offset)
                            .map(cancelled -> describe(batch, offset)
                                    .setPartition(partition.part())
                                    .setCancelled(cancelled)
                                    .build()));
        });
    }

    private static MessageStatus.Builder describe(LogBatch batch, long offset) {
        MessageStatus.Builder status =
                MessageStatus.newBuilder().setOffset(offset).setRemoved(true);
        batch.messageAt(offset).ifPresent(message -> {
            Timing timing = message.timing();
            status.setRemoved(false).setPublishTime(Timestamps.fromMillis(batch.timeMillis()));
            if (timing.deliverTime() != null) {
                status.setDeliverTime(Timestamps.fromMillis(timing.deliverTime().toEpochMilli()));
            }
            if (timing.expireTime() != null) {
                status.setExpireTime(Timestamps.fromMillis(timing.expireTime().toEpochMilli()));
            }
        });
        return status;
    }
}
