package io.cellbus.pubsub.rpc;

import com.google.protobuf.ByteString;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.HistoryRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.EraseRequest;
import io.cellbus.api.v1.Erasure;
import io.cellbus.api.v1.ErasurePage;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.LatestRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Pager;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.LogReads;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.wire.MessagesJson;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** A key's latest message, and erasures. */
@Singleton
final class HistoryApi implements Api {
    private final Catalog catalog;
    private final Replica<Broker> replica;

    HistoryApi(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(
                                HistoryRpcs.GET_LATEST,
                                (call, request) -> latest(call, request).map(ReadApi::plain))
                        .overRest((call, request) ->
                                latest(call, request.message()).map(MessagesJson::of)),
                Endpoint.unary(HistoryRpcs.ERASE, this::erase),
                Endpoint.unary(HistoryRpcs.GET_ERASURE, this::getErasure),
                Endpoint.unary(HistoryRpcs.LIST_ERASURES, this::listErasures));
    }

    private Future<LogReads.Excerpt> latest(Call call, LatestRequest request) {
        call.caller().require(Action.CONSUME, request.getTopic());
        if (!request.hasKey() && !request.hasKeyBase64()) {
            throw Reason.INVALID_ARGUMENT.because("Give key or keyBase64.");
        }
        ByteString key = request.hasKey() ? request.getKeyBytes() : request.getKeyBase64();
        return catalog.topic(request.getWorkspace(), request.getTopic())
                .compose(topic -> {
                    if (!topic.spec().getCompacted()) {
                        throw Reason.WRONG_STATE.because("Only a compacted topic can look up a key.");
                    }
                    return replica.run(broker -> broker.history().keys().latest(topic, key));
                })
                .map(found -> found.orElse(LogReads.Excerpt.NONE));
    }

    private Future<Erasure> erase(Call call, EraseRequest request) {
        call.caller().require(Action.MANAGE, request.getTopic());
        if (request.hasPartition() && !request.hasBeforeOffset()) {
            throw Reason.INVALID_ARGUMENT.because("partition goes with beforeOffset only.");
        }
        return catalog.get(Catalog.TOPIC, request.getWorkspace(), request.getTopic())
                .compose(topic -> replica.run(broker -> switch (request.getWhatCase()) {
                    case KEY -> broker.history().erasures().eraseKey(topic, request.getKeyBytes());
                    case KEY_BASE64 -> broker.history().erasures().eraseKey(topic, request.getKeyBase64());
                    case BEFORE_OFFSET -> eraseBefore(broker, topic, request);
                    case WHAT_NOT_SET ->
                        throw Reason.INVALID_ARGUMENT.because(
                                "Give one of key, keyBase64 and beforeOffset. To erase a whole topic, delete it.");
                }));
    }

    private static Future<Erasure> eraseBefore(Broker broker, Resource<Topic> topic, EraseRequest request) {
        TopicSpecs.requirePartitionForOffset(topic.spec(), request.hasPartition());
        TopicSpecs.requirePartition(topic.spec(), request.getPartition());
        return broker.logs()
                .endOffsets(List.of(Logs.key(topic, request.getPartition())))
                .compose(ends -> {
                    if (request.getBeforeOffset() < 0 || request.getBeforeOffset() > ends.getFirst()) {
                        throw Reason.INVALID_ARGUMENT.because(
                                "beforeOffset must be from 0 to " + ends.getFirst() + ", the end of the log.");
                    }
                    return broker.history()
                            .erasures()
                            .eraseBefore(topic, request.getPartition(), request.getBeforeOffset());
                });
    }

    private Future<Erasure> getErasure(Call call, GetRequest request) {
        return catalog.workspace(request.getWorkspace())
                .compose(workspace ->
                        replica.run(broker -> broker.history().erasures().find(workspace, request.getName())))
                .map(found -> found.filter(erasure -> call.caller().maySee(erasure.getTopic()))
                        .orElseThrow(() -> Reason.NOT_FOUND.because("There is no erasure of that name.")));
    }

    /** A page may be short, since it is cut before the grants are applied. */
    private Future<ErasurePage> listErasures(Call call, ListRequest request) {
        int size = Pager.sizeOf(request.getPageSize());
        return catalog.workspace(request.getWorkspace())
                .compose(workspace -> replica.run(
                        broker -> broker.history().erasures().list(workspace, request.getPageToken(), size + 1)))
                .map(found -> ErasurePage.newBuilder()
                        .addAllErasures(found.stream()
                                .limit(size)
                                .filter(erasure -> call.caller().maySee(erasure.getTopic()))
                                .toList())
                        .setNextPageToken(
                                found.size() > size ? found.get(size - 1).getName() : "")
                        .build());
    }
}
