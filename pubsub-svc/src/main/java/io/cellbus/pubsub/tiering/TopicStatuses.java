package io.cellbus.pubsub.tiering;

import com.google.common.collect.Lists;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.v1.Hold;
import io.cellbus.api.v1.PartitionStatus;
import io.cellbus.api.v1.TierBytes;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicStatus;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** What topics hold, and what holds them. For the session's context only. */
public final class TopicStatuses {
    private final Session session;
    private final Logs logs;
    private final TopicHolds holds;

    TopicStatuses(Session session, Logs logs, TopicHolds holds) {
        this.session = session;
        this.logs = logs;
        this.holds = holds;
    }

    public Future<List<TopicStatus>> of(List<Resource<Topic>> topics) {
        List<LeaseKey> partitions =
                topics.stream().flatMap(topic -> Logs.keys(topic).stream()).toList();
        Tuple ids =
                Tuple.tuple().addArrayOfLong(topics.stream().map(Resource::id).toArray(Long[]::new));
        // The ends are read last, so that no start lies beyond its end.
        return session.query("""
                        SELECT b.*, coalesce((SELECT last_error FROM pubsub.retention WHERE topic = t),
                                             (SELECT max(last_error) FROM pubsub.partition WHERE topic = t), '')
                        FROM unnest($1::bigint[]) t, pubsub.stored_bytes(t) b
                        """, ids)
                .compose(rows -> logs.stored()
                        .startOffsets(partitions)
                        .compose(starts -> logs.endOffsets(partitions).map(ends -> {
                            Iterator<Row> row = rows.iterator();
                            Iterator<Long> start = starts.iterator();
                            Iterator<Long> end = ends.iterator();
                            return topics.stream()
                                    .map(topic -> status(topic, row.next(), start, end))
                                    .toList();
                        })));
    }

    private static TopicStatus status(Resource<Topic> topic, Row stored, Iterator<Long> starts, Iterator<Long> ends) {
        TopicStatus.Builder status = TopicStatus.newBuilder()
                .setCreateTime(topic.createTime())
                .setIncarnation(topic.id())
                .setBytes(TierBytes.newBuilder()
                        .setHot(stored.getLong(0))
                        .setWarm(stored.getLong(1))
                        .setCold(stored.getLong(2)))
                .setLastError(stored.getString(4));
        long offsets = 0;
        for (int partition = 0; partition < topic.spec().getPartitions(); partition++) {
            long start = starts.next();
            long end = ends.next();
            offsets += end - start;
            status.addPartitionsBuilder()
                    .setPartition(partition)
                    .setStartOffset(start)
                    .setEndOffset(end);
        }
        return status.setMessages(Math.max(0, offsets - stored.getLong(3))).build();
    }

    public Future<TopicStatus> withOldestHold(Resource<Topic> topic) {
        return of(List.of(topic))
                .map(List::getFirst)
                .compose(status -> status.getMessages() == 0
                        ? Future.succeededFuture(status)
                        : lowestHolds(topic, status).compose(lowest -> withOldestOf(lowest, topic, status)));
    }

    /** Those on a message that is there. */
    private Future<List<Hold>> lowestHolds(Resource<Topic> topic, TopicStatus status) {
        return holds.holds()
                .of(topic)
                .compose(found -> holds.keeperOfDeadLetters(topic).map(keeper -> {
                    Map<Integer, Hold> lowest = new HashMap<>();
                    found.forEach(hold -> lowest.merge(
                            hold.getPartition(),
                            hold,
                            BinaryOperator.minBy(Comparator.comparingLong(Hold::getOffset))));
                    List<Hold> standing = new ArrayList<>();
                    for (PartitionStatus partition : status.getPartitionsList()) {
                        Hold hold = keeper.map(name -> Hold.newBuilder()
                                        .setKind(Hold.Kind.DEAD_LETTERS)
                                        .setSubscription(name)
                                        .setPartition(partition.getPartition())
                                        .build())
                                .orElse(lowest.get(partition.getPartition()));
                        if (hold != null
                                && Math.max(hold.getOffset(), partition.getStartOffset()) < partition.getEndOffset()) {
                            standing.add(hold.toBuilder()
                                    .setOffset(Math.max(hold.getOffset(), partition.getStartOffset()))
                                    .build());
                        }
                    }
                    return standing;
                }));
    }

    private Future<TopicStatus> withOldestOf(List<Hold> lowest, Resource<Topic> topic, TopicStatus status) {
        return logs.stored()
                .timesAt(
                        Lists.transform(lowest, hold -> Logs.key(topic, hold.getPartition())),
                        Lists.transform(lowest, Hold::getOffset))
                .map(times -> {
                    long oldest = times.stream().min(Long::compare).orElse(Long.MAX_VALUE);
                    return oldest == Long.MAX_VALUE
                            ? status
                            : status.toBuilder()
                                    .setOldestHold(lowest.get(times.indexOf(oldest)).toBuilder()
                                            .setPublishTime(Timestamps.fromMillis(oldest)))
                                    .build();
                });
    }
}
