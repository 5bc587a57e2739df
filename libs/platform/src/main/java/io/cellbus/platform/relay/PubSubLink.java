package io.cellbus.platform.relay;

import io.cellbus.api.Limits;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.client.transport.AppendChannel;
import io.cellbus.client.transport.Connection;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Failures;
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

/** The connections over which a session's workers reach pubsub-svc. Any thread may call it. */
public final class PubSubLink {
    /** An idle relay holds one of a connection's 10,000 streams. */
    private static final int READ_CONNECTIONS = 16;

    private static final Duration FETCH_TIMEOUT = Limits.WAIT.plusSeconds(30);

    private final Neighbour pubsub;
    private final Context context;
    private final Connection writing;
    private final List<Connection> reading;
    private final Map<String, AppendChannel> channelsByWorkspace = new HashMap<>();

    public PubSubLink(Session session, Neighbour pubsub) {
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
        return new Bus() {
            @Override
            public Future<FetchResponse> fetch(FetchRequest.Builder request) {
                return PubSubLink.this.fetch(
                        request.setWorkspace(workspace).setTopic(wiring.input()).build());
            }

            @Override
            public Future<?> release(long offset) {
                return PubSubLink.this.release(workspace, wiring.hold(), 0, offset);
            }

            @Override
            public Future<?> append(BatchAppend.Builder append) {
                return PubSubLink.this.append(workspace, append);
            }

            @Override
            public Future<?> restore(String topic) {
                return ensureLasting(workspace, topic);
            }
        };
    }

    public Future<FetchResponse> fetch(FetchRequest request) {
        Connection reader =
                reading.get(Math.floorMod(request.getTopic().hashCode() + request.getPartition(), READ_CONNECTIONS));
        return explained(reader.call(TopicRpcs.FETCH, request, FETCH_TIMEOUT));
    }

    public Future<TopicEnds> ends(EndsRequest request) {
        return pubsub.ask(TopicRpcs.GET_ENDS, request);
    }

    public Future<?> append(String workspace, BatchAppend.Builder append) {
        return explained(Futures.on(
                context,
                () -> channelsByWorkspace
                        .computeIfAbsent(workspace, name -> new AppendChannel(writing, name))
                        .append(append)));
    }

    /** Moves a hold, so that retention may have the partition's messages before the offset. */
    public Future<?> release(String workspace, String hold, int partition, long offset) {
        return pubsub.call(
                SubscriptionRpcs.SEEK,
                SeekRequest.newBuilder()
                        .setWorkspace(workspace)
                        .setSubscription(hold)
                        .setPartition(partition)
                        .setOffset(offset)
                        .build());
    }

    /** Moves a hold back to the oldest messages. */
    public Future<?> rewind(String workspace, String hold) {
        return pubsub.call(
                SubscriptionRpcs.SEEK,
                SeekRequest.newBuilder()
                        .setWorkspace(workspace)
                        .setSubscription(hold)
                        .setOffset(0)
                        .build());
    }

    public Future<?> dropHold(String workspace, String hold) {
        return Failures.ignoringMissing(pubsub.call(
                SubscriptionRpcs.DELETE_SUBSCRIPTION,
                DeleteRequest.newBuilder().setWorkspace(workspace).setName(hold).build()));
    }

    /** For messages that were set aside, so they do not expire. */
    public Future<?> ensureLasting(String workspace, String topic) {
        return pubsub.call(
                TopicRpcs.ENSURE_TOPIC,
                Topic.newBuilder()
                        .setWorkspace(workspace)
                        .setName(topic)
                        .setRetention(Durations.ofMillis(0))
                        .build());
    }

    /** Keeps retention from the topic, unless a hold of that name exists. */
    public Future<?> hold(String workspace, String hold, String topic) {
        return pubsub.call(
                SubscriptionRpcs.PUT_SUBSCRIPTION,
                Subscription.newBuilder()
                        .setWorkspace(workspace)
                        .setName(hold)
                        .setTopic(topic)
                        .build());
    }

    private <T> Future<T> explained(Future<T> call) {
        return call.recover(failure -> Future.failedFuture(pubsub.explain(failure)));
    }
}
