package io.cellbus.pubsub.rpc;

import com.google.protobuf.Duration;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.ReadRequest;
import io.cellbus.api.v1.ReadResponse;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogReads;
import io.cellbus.pubsub.log.TopicReach;
import io.cellbus.pubsub.wire.MessagesJson;
import io.cellbus.pubsub.wire.PlainMessages;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;

/** Reading a topic by offset, with no subscription. */
@Singleton
final class ReadApi implements Api {
    private record Place(String workspace, String topic, int partition, long offset, Duration patience) {}

    private final Catalog catalog;
    private final Replica<Broker> replica;

    ReadApi(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(TopicRpcs.FETCH, this::fetch),
                Endpoint.unary(TopicRpcs.GET_ENDS, (call, request) -> ends(request)),
                Endpoint.unary(
                                TopicRpcs.READ,
                                (call, request) -> read(call, request).map(ReadApi::plain))
                        .overRest(
                                (call, request) -> read(call, request.message()).map(MessagesJson::of)));
    }

    private Future<FetchResponse> fetch(Call call, FetchRequest request) {
        int maxBytes = request.getMaxBytes() <= 0 ? Limits.MIB : Math.min(request.getMaxBytes(), Limits.READ_BYTES);
        Place place = new Place(
                request.getWorkspace(),
                request.getTopic(),
                request.getPartition(),
                request.getOffset(),
                request.getWait());
        return at(call, place, reads -> {
            if (request.getIncarnation() != 0
                    && request.getIncarnation() != reads.topic().id()) {
                throw Reason.TOPIC_REPLACED.because(
                        "The topic was deleted and made again, so its offsets name other messages now.");
            }
            return reads.fetch(maxBytes, request.getEpoch());
        });
    }

    private Future<TopicEnds> ends(EndsRequest request) {
        return catalog.withTopic(
                request.getWorkspace(),
                request.getTopic(),
                topic -> replica.run(broker -> TopicReach.of(broker.logs(), topic, request)));
    }

    private Future<LogReads.Excerpt> read(Call call, ReadRequest request) {
        Place place = new Place(
                request.getWorkspace(),
                request.getTopic(),
                request.getPartition(),
                request.getOffset(),
                request.getWait());
        return at(call, place, reads -> reads.read(Allowance.requested(request.getLimit(), request.getMaxBytes())));
    }

    static ReadResponse plain(LogReads.Excerpt excerpt) {
        return ReadResponse.newBuilder()
                .addAllMessages(PlainMessages.of(excerpt.deliveries()))
                .setNextOffset(excerpt.nextOffset())
                .setEndOffset(excerpt.endOffset())
                .setLost(excerpt.lost())
                .build();
    }

    private <R> Future<R> at(Call call, Place place, Function<LogReads, Future<R>> read) {
        call.caller().require(Action.CONSUME, place.topic());
        long waitMillis = Durations.millisWithin("wait", place.patience(), 0, Limits.WAIT);
        if (place.offset() < 0) {
            throw Reason.INVALID_ARGUMENT.because("offset cannot be negative.");
        }
        return catalog.withTopic(place.workspace(), place.topic(), place.partition() + 1, topic -> {
                    TopicSpecs.requirePartition(topic.spec(), place.partition());
                    return replica.run(broker -> read.apply(
                            new LogReads(broker.logs(), topic, place.partition(), place.offset(), waitMillis)));
                })
                .compose(result ->
                        call.requireStill(Action.CONSUME, place.topic()).map(result));
    }
}
