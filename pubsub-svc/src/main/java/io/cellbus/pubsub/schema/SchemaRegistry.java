package io.cellbus.pubsub.schema;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SchemaStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Names;
import io.cellbus.platform.WorkThreads;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.resource.Specs;
import io.cellbus.platform.resource.Statement;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.catalog.Catalog;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A cell's schemas: their versions, and the topics that are bound to them. Thread-safe. */
@Singleton
public final class SchemaRegistry {
    private static final int TRIES = 5;

    private final Catalog catalog;
    private final Replica<Broker> replica;
    private final WorkThreads threads = new WorkThreads("registry", 2);

    SchemaRegistry(Catalog catalog, Replica<Broker> replica) {
        this.catalog = catalog;
        this.replica = replica;
    }

    public Future<Resource<Schema>> put(Schema requested) {
        Schema spec = SchemaSpecs.complete(requested);
        return catalog.workspace(spec.getWorkspace())
                .compose(workspace -> put(workspace, spec, requested.getEtag(), TRIES));
    }

    private Future<Resource<Schema>> put(Resource<Workspace> workspace, Schema spec, String etag, int tries) {
        return catalog.store()
                .find(Catalog.SCHEMA_KIND, workspace.name(), spec.getName())
                .compose(seen -> versionFor(spec, seen)
                        .compose(version -> catalog.store()
                                .put(
                                        Catalog.SCHEMA_KIND,
                                        workspace.name(),
                                        spec.getName(),
                                        etag,
                                        current -> {
                                            if (!current.map(Resource::etag).equals(seen.map(Resource::etag))) {
                                                throw Reason.ETAG_MISMATCH.because(
                                                        "Others are changing the schema too. Try again.");
                                            }
                                            return new Draft<>(
                                                    spec.toBuilder()
                                                            .setVersion(version)
                                                            .build(),
                                                    workspace.id());
                                        },
                                        SchemaRegistry::keepVersion)))
                .recover(failure -> etag.isEmpty() && tries > 1 && CellbusException.is(failure, Reason.ETAG_MISMATCH)
                        ? put(workspace, spec, etag, tries - 1)
                        : Future.failedFuture(failure));
    }

    private Future<Integer> versionFor(Schema spec, Optional<Resource<Schema>> current) {
        if (current.isPresent()) {
            Schema latest = current.get().spec();
            Specs.requireUnchanged("type", latest.getType(), spec.getType());
            if (SchemaSpecs.defineTheSame(latest, spec)) {
                return Future.succeededFuture(latest.getVersion());
            }
        }
        return current.map(schema -> versions(schema, 1, schema.spec().getVersion()))
                .orElse(Future.succeededFuture(List.of()))
                .compose(earlier -> threads.run(() -> {
                    Evolution.requireAllowed(spec, earlier);
                    return earlier.size() + 1;
                }));
    }

    private static List<Statement> keepVersion(Resource<Schema> saved) {
        return List.of(new Statement(
                "INSERT INTO pubsub.schema_version (schema, version, spec) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                List.of(saved.id(), saved.spec().getVersion(), saved.spec().toByteArray())));
    }

    /** As it was when the version was added, which may be later than the schema was read. */
    public Future<Optional<Schema>> version(Resource<Schema> schema, int version) {
        return versions(schema, version, version).map(found -> found.stream().findFirst());
    }

    /** Newest first. */
    private Future<List<Schema>> versions(Resource<Schema> schema, int first, int last) {
        return replica.query(
                        "SELECT spec, created FROM pubsub.schema_version WHERE schema = $1 AND version BETWEEN $2 AND $3 ORDER BY version DESC",
                        Tuple.of(schema.id(), first, last))
                .map(rows -> Streams.stream(rows)
                        .map(row -> Frames.decode(
                                        Schema.getDefaultInstance(),
                                        row.getBuffer(0).getBytes())
                                .toBuilder()
                                .setStatus(SchemaStatus.newBuilder()
                                        .setCreateTime(Timestamps.fromMillis(row.getOffsetDateTime(1)
                                                .toInstant()
                                                .toEpochMilli())))
                                .build())
                        .toList());
    }

    /** What records, with a topic that is saved, which schema it names. */
    public Future<Function<Resource<Topic>, List<Statement>>> binding(Topic topic, Caller caller) {
        if (topic.getSchema().isEmpty()) {
            return Future.succeededFuture(saved ->
                    List.of(new Statement("DELETE FROM pubsub.schema_binding WHERE topic = ?1", List.of(saved.id()))));
        }
        return requireMayBind(topic, caller)
                .compose(allowed -> catalog.get(Catalog.SCHEMA_KIND, topic.getWorkspace(), topic.getSchema()))
                .map(schema -> saved -> List.of(new Statement(
                        "INSERT INTO pubsub.schema_binding VALUES (?1, ?2) ON CONFLICT (topic) DO UPDATE SET schema = excluded.schema",
                        List.of(saved.id(), schema.id()))));
    }

    /** Binding shows the schema to the topic's users, so it takes a grant on the schema. Keeping a binding does not. */
    private Future<?> requireMayBind(Topic topic, Caller caller) {
        Names.requirePossible(Catalog.SCHEMA_KIND.name(), topic.getSchema());
        if (caller.maySee(topic.getSchema())) {
            return Future.succeededFuture();
        }
        return catalog.store()
                .find(Catalog.TOPIC, topic.getWorkspace(), topic.getName())
                .map(current -> current.filter(known -> known.spec().getSchema().equals(topic.getSchema()))
                        .orElseThrow(() -> Reason.PERMISSION_DENIED.because(
                                "The token has no grant that matches the schema's name.")));
    }

    /** The names of the bound topics in order, by the name of their schema. */
    public Future<ListMultimap<String, String>> boundTopics(String workspace) {
        Names.requirePossible(Catalog.WORKSPACE.name(), workspace);
        return replica.query("""
                        SELECT s.name, t.name
                        FROM pubsub.resource s JOIN pubsub.schema_binding b ON b.schema = s.id
                        JOIN pubsub.resource t ON t.id = b.topic
                        WHERE s.workspace = $1 AND s.kind = 'schema' ORDER BY 2
                        """, Tuple.of(workspace))
                .map(rows -> Streams.stream(rows)
                        .collect(ImmutableListMultimap.toImmutableListMultimap(
                                row -> row.getString(0), row -> row.getString(1))));
    }
}
