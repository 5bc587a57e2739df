package io.cellbus.streaming.catalog;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.grpc.SchemaRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Failures;
import io.cellbus.platform.service.Neighbour;
import io.cellbus.platform.service.Neighbours;
import jakarta.inject.Singleton;
import java.util.Optional;

/** What pubsub-svc knows of topics. It checks no grant. For threads that may wait. */
@Singleton
public final class TopicDirectory {
    private final Neighbour pubsub;

    TopicDirectory(Neighbours neighbours) {
        this.pubsub = neighbours.pubsub();
    }

    public Topic get(String workspace, String name) {
        return await(pubsub.ask(TopicRpcs.GET_TOPIC, named(workspace, name)));
    }

    public Optional<Topic> find(String workspace, String name) {
        return await(Failures.ignoringMissing(pubsub.ask(TopicRpcs.GET_TOPIC, named(workspace, name))));
    }

    public Schema schemaOf(Topic topic) {
        return await(pubsub.ask(SchemaRpcs.GET_SCHEMA, named(topic.getWorkspace(), topic.getSchema())));
    }

    /** Leaves one that exists as it is. */
    public void ensure(Topic.Builder topic) {
        await(pubsub.call(TopicRpcs.ENSURE_TOPIC, topic.build()));
    }

    private static GetRequest named(String workspace, String name) {
        return GetRequest.newBuilder().setWorkspace(workspace).setName(name).build();
    }
}
