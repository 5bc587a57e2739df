package io.cellbus.pubsub.rpc;

import com.google.common.collect.Streams;
import com.google.protobuf.Empty;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.CloseTopicRequest;
import io.cellbus.api.v1.CloseTopicResponse;
import io.cellbus.api.v1.DeleteClosedTopicRequest;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicPage;
import io.cellbus.api.v1.TopicStatus;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Statement;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.Reserved;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.Cut;
import io.cellbus.pubsub.schema.SchemaRegistry;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;

/** Topics as resources. */
@Singleton
final class TopicsApi implements Api {
    private final Catalog catalog;
    private final SchemaRegistry schemas;
    private final Replica<Broker> replica;

    TopicsApi(Catalog catalog, SchemaRegistry schemas, Replica<Broker> replica) {
        this.schemas = schemas;
        this.catalog = catalog;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(TopicRpcs.PUT_TOPIC, this::put),
                Endpoint.unary(TopicRpcs.GET_TOPIC, this::get),
                Endpoint.unary(TopicRpcs.LIST_TOPICS, this::list),
                Endpoint.unary(TopicRpcs.DELETE_TOPIC, this::delete),
                Endpoint.unary(TopicRpcs.ENSURE_TOPIC, (call, request) -> ensure(request)),
                Endpoint.unary(TopicRpcs.CLOSE_TOPIC, this::close),
                Endpoint.unary(TopicRpcs.DELETE_CLOSED_TOPIC, (call, request) -> deleteClosed(request)));
    }

    private Future<Topic> put(Call call, Topic request) {
        call.caller().require(Action.MANAGE, request.getName());
        Reserved.requireOpenTo(call.caller(), request.getName());
        Topic spec = TopicSpecs.complete(request);
        return catalog.workspace(request.getWorkspace())
                .compose(workspace -> schemas.binding(spec, call.caller())
                        .compose(binding -> catalog.store()
                                .put(
                                        Catalog.TOPIC,
                                        workspace.name(),
                                        spec.getName(),
                                        spec.getEtag(),
                                        current -> {
                                            if (current.isEmpty()) {
                                                Reserved.requireNameOpenTo(
                                                        call.caller(), Catalog.TOPIC, spec.getName());
                                            }
                                            return new Draft<>(
                                                    current.map(topic -> TopicSpecs.changed(topic.spec(), spec))
                                                            .orElse(spec),
                                                    workspace.id());
                                        },
                                        binding)))
                .compose(topic -> Failures.afterSaving(describe(topic, false)));
    }

    private Future<Topic> get(Call call, GetRequest request) {
        call.caller().requireSight(request.getName());
        return catalog.get(Catalog.TOPIC, request.getWorkspace(), request.getName())
                .compose(topic -> describe(topic, true));
    }

    private Future<TopicPage> list(Call call, ListRequest request) {
        return catalog.page(Catalog.TOPIC, request, topic -> call.caller().maySee(topic.name()))
                .compose(page -> describeAll(page.resources())
                        .map(topics -> TopicPage.newBuilder()
                                .addAllTopics(topics)
                                .setNextPageToken(page.nextToken())
                                .build()));
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        call.caller().require(Action.MANAGE, request.getName());
        Reserved.requireOpenTo(call.caller(), request.getName());
        return catalog.delete(Catalog.TOPIC, request, topic -> {});
    }

    private Future<Topic> ensure(Topic request) {
        if (!request.getSchema().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("Only a put binds a topic to a schema.");
        }
        return catalog.ensureTopic(request)
                .map(topic -> withStatus(
                        topic,
                        TopicStatus.newBuilder().setIncarnation(topic.id()).build()));
    }

    private Future<CloseTopicResponse> close(Call call, CloseTopicRequest request) {
        if (!ExchangeTopics.isInbox(request.getTopic())) {
            throw Reason.INVALID_ARGUMENT.because("Only an exchange's inbox can be closed.");
        }
        return catalog.withTopic(
                request.getWorkspace(),
                request.getTopic(),
                topic -> replica.run(broker ->
                        broker.logs().setClosed(topic, request, call.caller().replica())));
    }

    private Future<Empty> deleteClosed(DeleteClosedTopicRequest request) {
        return catalog.store()
                .deleteWith(
                        Catalog.TOPIC,
                        request.getWorkspace(),
                        request.getTopic(),
                        "",
                        topic -> List.of(new Statement(
                                "SELECT pubsub.require_closed(?1, ?2)", List.of(topic.id(), request.getEndOffset()))))
                .recover(failure -> Future.failedFuture(
                        Database.isConflict(failure)
                                ? Reason.WRONG_STATE.because("It was put again while it was being deleted.")
                                : failure))
                .map(Empty.getDefaultInstance());
    }

    /** The growths are read after the ends, so that no end lies past one that is not listed. */
    private Future<Topic> describe(Resource<Topic> topic, boolean withHold) {
        return replica.run(broker -> (withHold
                        ? broker.history().statuses().withOldestHold(topic)
                        : broker.history().statuses().of(List.of(topic)).map(List::getFirst))
                .compose(status -> broker.logs()
                        .extent(topic)
                        .compose(extent -> extent.topic().version() == topic.version()
                                ? Future.succeededFuture(withStatus(topic, withGrowths(status, extent.cuts())))
                                : describe(extent.topic(), withHold))));
    }

    private static TopicStatus withGrowths(TopicStatus status, List<Cut> cuts) {
        TopicStatus.Builder grown = status.toBuilder();
        cuts.forEach(cut -> grown.addGrowthsBuilder().addAllOffsets(cut.offsets()));
        return grown.build();
    }

    private Future<List<Topic>> describeAll(List<Resource<Topic>> topics) {
        return replica.run(broker -> broker.history().statuses().of(topics))
                .map(statuses -> Streams.zip(topics.stream(), statuses.stream(), TopicsApi::withStatus)
                        .toList());
    }

    private static Topic withStatus(Resource<Topic> topic, TopicStatus status) {
        return topic.spec().toBuilder().setEtag(topic.etag()).setStatus(status).build();
    }
}
