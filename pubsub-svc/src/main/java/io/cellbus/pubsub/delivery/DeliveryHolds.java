package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.Hold;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.log.Holds;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** What subscriptions still need of a topic. For the session's context only. */
public final class DeliveryHolds implements Holds {
    private final StoredCursors cursors;

    public DeliveryHolds(Session session, Journal journal) {
        this.cursors = new StoredCursors(session, journal);
    }

    @Override
    public Future<List<Hold>> of(Resource<Topic> topic) {
        Map<Integer, Hold> lowest = new HashMap<>();
        return cursors.forEachOn(topic.id(), topic.spec().getPartitions(), subscription -> {
                    for (int partition = 0;
                            partition < subscription.partitions().size();
                            partition++) {
                        Hold hold = Hold.newBuilder()
                                .setKind(Hold.Kind.SUBSCRIPTION)
                                .setSubscription(subscription.name())
                                .setPartition(partition)
                                .setOffset(
                                        subscription.partitions().get(partition).floor())
                                .build();
                        lowest.merge(partition, hold, BinaryOperator.minBy(Comparator.comparingLong(Hold::getOffset)));
                    }
                })
                .map(visited -> List.copyOf(lowest.values()));
    }
}
