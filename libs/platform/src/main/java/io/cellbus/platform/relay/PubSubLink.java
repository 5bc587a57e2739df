package io.cellbus.platform.relay;

import io.cellbus.api.Limits;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.transport.AppendChannel;
import io.cellbus.client.transport.Connection;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.service.Neighbour;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The connections over which a session's relays reach pubsub-svc. Any thread may call it. */
final class PubSubLink {
    /** An idle relay holds one of a connection's 10,000 streams. */
    private static final int READ_CONNECTIONS = 16;

    private static final Duration FETCH_TIMEOUT = Limits.WAIT.plusSeconds(30);

    private final Neighbour pubsub;
    private final Context context;
    private final Connection writing;
    private final List<Connection> reading;
    private final Map<String, AppendChannel> channelsByWorkspace = new HashMap<>();

    PubSubLink(Session session, Neighbour pubsub) {
        this.pubsub = pubsub;
        this.context = session.context();
        this.writing = pubsub.connect(context);
        this.reading = Stream.generate(() -> pubsub.connect(context))
                .limit(READ_CONNECTIONS)
                .toList();
        session.onEnd(cause -> {
            writing.close();
            reading.forEach(Connection::close);
        });
    }

    Bus busFor(String workspace, Relays.Wiring wiring) {
        Connection reader = reading.get(Math.floorMod(wiring.input().hashCode(), READ_CONNECTIONS));
        return new Bus() {
            @Override
            public Future<FetchResponse> fetch(FetchRequest.Builder request) {
                request.setWorkspace(workspace).setTopic(wiring.input());
                return explained(reader.call(TopicRpcs.FETCH, request.build(), FETCH_TIMEOUT));
            }

            @Override
            public Future<?> release(long offset) {
                SeekRequest seek = SeekRequest.newBuilder()
                        .setWorkspace(workspace)
                        .setSubscription(wiring.hold())
                        .setOffset(offset)
                        .build();
                return pubsub.call(SubscriptionRpcs.SEEK, seek);
            }

            @Override
            public Future<?> append(BatchAppend.Builder append) {
                return explained(Futures.on(
                        context,
                        () -> channelsByWorkspace
                                .computeIfAbsent(workspace, name -> new AppendChannel(writing, name))
                                .append(append)));
            }

            @Override
            public Future<?> restore(String topic) {
                return ensureLasting(workspace, topic);
            }
        };
    }

    /** For messages that were set aside, so they do not expire. */
    Future<?> ensureLasting(String workspace, String topic) {
        return pubsub.call(
                TopicRpcs.ENSURE_TOPIC,
                Topic.newBuilder()
                        .setWorkspace(workspace)
                        .setName(topic)
                        .setRetention(Durations.ofMillis(0))
                        .build());
    }

    Future<?> hold(String workspace, Relays.Wiring wiring) {
        return pubsub.call(
                SubscriptionRpcs.PUT_SUBSCRIPTION,
                Subscription.newBuilder()
                        .setWorkspace(workspace)
                        .setName(wiring.hold())
                        .setTopic(wiring.input())
                        .build());
    }

    private <T> Future<T> explained(Future<T> call) {
        return call.recover(failure -> Future.failedFuture(pubsub.explain(failure)));
    }
}
