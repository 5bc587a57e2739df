package io.cellbus.streaming.rpc;

import static io.cellbus.platform.Futures.await;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.StreamPage;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Conflicts;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.service.Lifecycle;
import io.cellbus.streaming.catalog.Kinds;
import io.cellbus.streaming.catalog.Links;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.StreamingSpecs;
import io.cellbus.streaming.planning.Planner;
import io.cellbus.streaming.planning.StreamDefinitions;
import io.cellbus.streaming.runner.Queries;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Streams as resources. */
@Singleton
final class StreamsApi implements Api {
    private final StreamingCatalog catalog;
    private final Planner planner;
    private final Replica<Queries> replica;
    private final Links links;

    StreamsApi(StreamingCatalog catalog, Planner planner, Replica<Queries> replica) {
        this.catalog = catalog;
        this.planner = planner;
        this.replica = replica;
        this.links = new Links(replica);
    }

    void warmUpIfUsed(@Observes @Priority(Lifecycle.REPLICAS_STARTED) StartupEvent event) {
        replica.query("SELECT FROM streaming.resource WHERE kind = $1 LIMIT 1", Tuple.of(Kinds.STREAM.name()))
                .onSuccess(streams -> streams.forEach(stream -> planner.warmUp()));
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(StreamingRpcs.PUT_STREAM, this::put),
                Endpoint.unary(StreamingRpcs.GET_STREAM, this::get),
                Endpoint.unary(StreamingRpcs.LIST_STREAMS, this::list),
                Endpoint.unary(StreamingRpcs.DELETE_STREAM, this::delete));
    }

    private Future<SqlStream> put(Call call, SqlStream request) {
        SqlStream spec = StreamingSpecs.complete(request);
        call.caller().require(Action.MANAGE, spec.getName());
        call.caller().require(Action.CONSUME, spec.getTopic());
        return Futures.blocking(() -> {
            Resource<Workspace> workspace = await(catalog.workspace(spec.getWorkspace()));
            StoredStream wanted = planner.define(spec);
            return describe(Conflicts.retrying(() -> save(workspace, wanted, request.getEtag(), call.caller())));
        });
    }

    private Resource<StoredStream> save(
            Resource<Workspace> workspace, StoredStream wanted, String etag, Caller caller) {
        String name = wanted.getSource().getStream();
        Optional<Resource<StoredStream>> known = await(catalog.findStream(workspace, name));
        if (known.isPresent() && !known.get().name().equals(name)) {
            throw Reason.ALREADY_EXISTS.because("There is a stream whose name differs from \"" + name
                    + "\" only in case, and SQL could not tell them apart. Use another name.");
        }
        boolean breaking = known.filter(current ->
                        !StreamDefinitions.isExtendedBy(current.spec().getSource(), wanted.getSource()))
                .isPresent();
        if (breaking) {
            requireUnread(known.orElseThrow(), caller, "it can only gain columns");
        }
        String lookup = StreamingCatalog.lookupOf(workspace, name);
        return await(catalog.store()
                .put(
                        Kinds.STREAM,
                        workspace.name(),
                        name,
                        etag,
                        current -> {
                            Conflicts.requireStill(current, known.orElse(null));
                            return new Draft<>(wanted, workspace.id(), ByteString.EMPTY, lookup);
                        },
                        saved -> breaking ? List.of(Links.requireUnread(saved)) : List.of()));
    }

    private void requireUnread(Resource<StoredStream> stream, Caller caller, String consequence) {
        List<String> readers = links.readersOf(stream);
        if (!readers.isEmpty()) {
            String reader = readers.stream()
                    .filter(caller::maySee)
                    .findFirst()
                    .map(name -> "The query \"" + name + "\"")
                    .orElse("A query");
            throw Reason.WRONG_STATE.because(reader + " reads this stream, so " + consequence
                    + ". Delete the queries that read it, or move them to another stream.");
        }
    }

    private Future<SqlStream> get(Call call, GetRequest request) {
        call.caller().requireSight(request.getName());
        return catalog.get(Kinds.STREAM, request.getWorkspace(), request.getName())
                .map(StreamsApi::describe);
    }

    private Future<StreamPage> list(Call call, ListRequest request) {
        return catalog.page(Kinds.STREAM, request, found -> call.caller().maySee(found.name()))
                .map(page -> StreamPage.newBuilder()
                        .addAllStreams(Lists.transform(page.resources(), StreamsApi::describe))
                        .setNextPageToken(page.nextToken())
                        .build());
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        call.caller().require(Action.MANAGE, request.getName());
        return Futures.blocking(() -> Conflicts.retrying(() -> {
            Resource<StoredStream> stream = await(catalog.get(Kinds.STREAM, request.getWorkspace(), request.getName()));
            requireUnread(stream, call.caller(), "it cannot be deleted");
            await(catalog.store()
                    .deleteWith(
                            Kinds.STREAM,
                            stream.workspace(),
                            stream.name(),
                            request.getEtag(),
                            found -> List.of(Links.requireUnread(found))));
            return Empty.getDefaultInstance();
        }));
    }

    private static SqlStream describe(Resource<StoredStream> stream) {
        SqlStream.Builder described =
                Frames.decode(
                        SqlStream.getDefaultInstance(), stream.spec().getSpec().toByteArray())
                        .toBuilder();
        described.getStatusBuilder().setCreateTime(stream.createTime());
        return described.setEtag(stream.etag()).build();
    }
}
