package io.cellbus.pubsub.rpc;

import com.google.protobuf.ByteString;
import io.cellbus.api.stored.SubscriptionStart;
import io.cellbus.api.v1.Start;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Statement;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.PatternSubscription;
import io.cellbus.pubsub.delivery.BranchTable;
import io.cellbus.pubsub.log.Logs;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Works out where a subscription would start if it were made now, and keeps retention from there meanwhile. */
@Singleton
final class SubscriptionStarts {
    private static final int TOPICS_AT_ONCE = 16;

    /** What a new subscription is stored under, and with. */
    record Placement(long parent, ByteString state, Function<Resource<Subscription>, List<Statement>> alongside) {}

    private final Catalog catalog;
    private final Replica<Broker> replica;

    SubscriptionStarts(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    Future<Placement> place(Subscription spec) {
        if (PatternSubscription.isPattern(spec.getTopic())) {
            return catalog.workspace(spec.getWorkspace())
                    .compose(workspace -> replica.run(broker -> startsOfMatching(broker, spec))
                            .map(starts -> new Placement(
                                    workspace.id(),
                                    ByteString.EMPTY,
                                    saved -> List.of(BranchTable.creation(saved, starts)))));
        }
        return catalog.get(Catalog.TOPIC, spec.getWorkspace(), spec.getTopic())
                .compose(topic -> replica.run(broker -> startOf(broker.logs(), spec, topic))
                        .map(start -> new Placement(topic.id(), start, saved -> List.of())));
    }

    private static Future<Map<Long, ByteString>> startsOfMatching(Broker broker, Subscription spec) {
        Map<Long, ByteString> starts = new HashMap<>();
        return broker.dispatchers()
                .branchTable()
                .matching(spec)
                .compose(topics -> Futures.inLots(
                        topics,
                        TOPICS_AT_ONCE,
                        topic -> startOf(broker.logs(), spec, topic).onSuccess(start -> starts.put(topic.id(), start))))
                .map(starts);
    }

    private static Future<ByteString> startOf(Logs logs, Subscription spec, Resource<Topic> topic) {
        return logs.stored()
                .pinStarts(topic)
                .compose(starts -> spec.getStart() == Start.EARLIEST
                        ? Future.succeededFuture(starts)
                        : logs.endOffsets(Logs.keys(topic)))
                .map(offsets -> SubscriptionStart.newBuilder()
                        .addAllOffsets(offsets)
                        .build()
                        .toByteString());
    }
}
