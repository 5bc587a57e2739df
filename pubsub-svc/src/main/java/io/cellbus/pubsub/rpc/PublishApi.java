package io.cellbus.pubsub.rpc;

import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.ExchangePublishRequest;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.api.v1.PublishResponse;
import io.cellbus.api.v1.PublishResult;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Names;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.JsonReply;
import io.cellbus.platform.rpc.RestRequest;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.admission.Leeway;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.log.Publication;
import io.cellbus.pubsub.schema.Contracts;
import io.cellbus.pubsub.wire.PublishBody;
import io.cellbus.pubsub.wire.ResultsJson;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The ways into a topic, or an exchange's inbox: single messages as protobuf or JSON, and batches that a client built. */
@Singleton
final class PublishApi implements Api {
    /** A request's messages. A failure of the sink is given the message's place in the request. */
    private interface Source {
        void forEach(Consumer<Message> sink);
    }

    private final Catalog catalog;
    private final Contracts contracts;
    private final Replica<Broker> replica;

    PublishApi(Catalog catalog, Contracts contracts, Replica<Broker> replica) {
        this.contracts = contracts;
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(TopicRpcs.PUBLISH, this::publish)
                        .overRest((call, request) -> publishJson(call, request.parameters(), request))
                        .upTo(Limits.REQUEST_BYTES),
                Endpoint.unary(TopicRpcs.PUBLISH_TO_EXCHANGE, (call, request) -> publish(call, toInbox(request)))
                        .overRest((call, request) -> publishJson(call, toInbox(request.parameters()), request))
                        .upTo(Limits.REQUEST_BYTES),
                Endpoint.streaming(TopicRpcs.APPEND, replies -> new AppendStream(catalog, contracts, replica, replies))
                        .upTo(Limits.REQUEST_BYTES + Limits.REQUEST_BYTES / 16));
    }

    private static PublishRequest toInbox(ExchangePublishRequest request) {
        Names.requireChosen("exchange", request.getExchange());
        return PublishRequest.newBuilder()
                .setWorkspace(request.getWorkspace())
                .setTopic(ExchangeTopics.inbox(request.getExchange()))
                .addAllMessages(request.getMessagesList())
                .build();
    }

    private Future<PublishResponse> publish(Call call, PublishRequest request) {
        Source source = sink -> {
            for (int i = 0; i < request.getMessagesCount(); i++) {
                try {
                    sink.accept(TopicMessages.toMessage(request.getMessages(i)));
                } catch (CellbusException e) {
                    throw e.at("messages[" + i + "]");
                }
            }
        };
        return store(call, request, request.getSerializedSize(), source).map(stored -> {
            PublishResponse.Builder response = PublishResponse.newBuilder();
            stored.report((partition, offset, duplicate) -> response.addResults(PublishResult.newBuilder()
                    .setPartition(partition)
                    .setOffset(offset)
                    .setDuplicate(duplicate)));
            return response.build();
        });
    }

    private Future<JsonReply> publishJson(Call call, PublishRequest target, RestRequest<?> request) {
        Source source = sink -> PublishBody.parse(request.mediaType(), request.body(), sink);
        return store(call, target, request.body().length, source).map(ResultsJson::of);
    }

    private Future<Publication> store(Call call, PublishRequest target, int bytes, Source source) {
        call.caller().require(Action.PUBLISH, target.getTopic());
        return catalog.withTopic(target.getWorkspace(), target.getTopic(), topic -> {
            Future<Publication> gathered = Contracts.binds(topic)
                    ? contracts.apply(topic, contract -> gather(topic, bytes, source, contract::stamp))
                    : Future.succeededFuture(gather(topic, bytes, source, UnaryOperator.identity()));
            return gathered.compose(publication -> append(topic, publication));
        });
    }

    private static Publication gather(Resource<Topic> topic, int bytes, Source source, UnaryOperator<Message> stamp) {
        Publication publication = new Publication(topic, bytes, Limits.HEADERS_BYTES);
        source.forEach(message -> publication.add(stamp.apply(message)));
        if (publication.size() == 0) {
            throw Reason.INVALID_ARGUMENT.because("There are no messages to publish.");
        }
        CheckedBatch.requireFewDeliveryTimes(publication.seal().batches());
        return publication;
    }

    private Future<Publication> append(Resource<Topic> topic, Publication publication) {
        return catalog.cachedWorkspace(topic.workspace())
                .compose(workspace -> replica.run(broker -> broker.admission()
                        .admit(
                                workspace,
                                Leeway.PUBLISHER,
                                publication.batches(),
                                () -> publication.appendTo(broker.logs()))));
    }
}
