package io.cellbus.routing.rpc;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.CloseTopicRequest;
import io.cellbus.api.v1.CloseTopicResponse;
import io.cellbus.api.v1.DeleteClosedTopicRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Failures;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.Neighbour;
import io.cellbus.platform.service.Neighbours;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.time.Duration;

/** The exchanges' inboxes, which pubsub-svc keeps. */
@Singleton
final class Inboxes {
    /** A routed message stays this long. One that is not routed yet stays until it is. */
    private static final Duration RETENTION = Duration.ofMinutes(10);

    /** Both are 0 for an inbox that is missing. */
    record End(long incarnation, long offset) {}

    private final Neighbour pubsub;

    Inboxes(Neighbours neighbours) {
        this.pubsub = neighbours.pubsub();
    }

    /** Makes it if it is missing, and lets it take messages. */
    Future<?> open(Resource<Exchange> exchange) {
        Topic inbox = Topic.newBuilder()
                .setWorkspace(exchange.workspace())
                .setName(ExchangeTopics.inbox(exchange.name()))
                .setRetention(Durations.ofMillis(RETENTION.toMillis()))
                .build();
        return pubsub.call(TopicRpcs.ENSURE_TOPIC, inbox).compose(exists -> setClosed(exchange, false));
    }

    /** Returns its end, past which no message will be stored. */
    Future<End> close(Resource<Exchange> exchange) {
        return Failures.ignoringMissing(setClosed(exchange, true))
                .compose(closed -> endOf(exchange.workspace(), exchange.name()));
    }

    private Future<CloseTopicResponse> setClosed(Resource<Exchange> exchange, boolean closed) {
        return pubsub.call(
                TopicRpcs.CLOSE_TOPIC,
                CloseTopicRequest.newBuilder()
                        .setWorkspace(exchange.workspace())
                        .setTopic(ExchangeTopics.inbox(exchange.name()))
                        .setClosed(closed)
                        .build());
    }

    /** Fails unless it is still closed at that end. */
    Future<?> delete(Resource<Exchange> exchange, End end) {
        return Failures.ignoringMissing(pubsub.call(
                TopicRpcs.DELETE_CLOSED_TOPIC,
                DeleteClosedTopicRequest.newBuilder()
                        .setWorkspace(exchange.workspace())
                        .setTopic(ExchangeTopics.inbox(exchange.name()))
                        .setEndOffset(end.offset())
                        .build()));
    }

    /** It lies past every message that was acknowledged before the call. */
    Future<End> endOf(String workspace, String exchange) {
        return Failures.ignoringMissing(endOfTopic(workspace, ExchangeTopics.inbox(exchange)))
                .map(end -> end.orElse(new End(0, 0)));
    }

    /** The cheapest call that fails for a topic that is missing. */
    Future<End> endOfTopic(String workspace, String topic) {
        FetchRequest beyond = FetchRequest.newBuilder()
                .setWorkspace(workspace)
                .setTopic(topic)
                .setOffset(Long.MAX_VALUE)
                .build();
        return pubsub.ask(TopicRpcs.FETCH, beyond).map(end -> new End(end.getIncarnation(), end.getEndOffset()));
    }
}
