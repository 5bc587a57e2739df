package io.cellbus.streaming.rpc;

import static io.cellbus.platform.Futures.await;

import com.google.protobuf.Empty;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.stored.StoredQuery;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.QueryPage;
import io.cellbus.api.v1.RestartQueryRequest;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Conflicts;
import io.cellbus.platform.resource.Draft;
import io.cellbus.platform.resource.Page;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.sql.query.PlanText;
import io.cellbus.streaming.adhoc.ResultColumns;
import io.cellbus.streaming.catalog.Kinds;
import io.cellbus.streaming.catalog.Links;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.StreamingSpecs;
import io.cellbus.streaming.catalog.TopicDirectory;
import io.cellbus.streaming.planning.Planner;
import io.cellbus.streaming.runner.Queries;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Continuous queries as resources. */
@Singleton
final class QueriesApi implements Api {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private final StreamingCatalog catalog;
    private final Replica<Queries> replica;
    private final QueryChange.Means means;

    QueriesApi(StreamingCatalog catalog, TopicDirectory topics, Planner planner, Replica<Queries> replica) {
        this.catalog = catalog;
        this.replica = replica;
        this.means = new QueryChange.Means(catalog, topics, planner, new Links(replica));
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(StreamingRpcs.PUT_QUERY, this::put),
                Endpoint.unary(StreamingRpcs.GET_QUERY, this::get),
                Endpoint.unary(StreamingRpcs.LIST_QUERIES, this::list),
                Endpoint.unary(StreamingRpcs.DELETE_QUERY, this::delete),
                Endpoint.unary(StreamingRpcs.PAUSE_QUERY, this::pause),
                Endpoint.unary(StreamingRpcs.RESUME_QUERY, this::resume),
                Endpoint.unary(StreamingRpcs.RESTART_QUERY, this::restart));
    }

    private Future<Query> put(Call call, Query request) {
        Query spec = StreamingSpecs.complete(request);
        return change(call, spec.getName(), queries -> {
            Optional<Resource<StoredQuery>> known =
                    await(Failures.ignoringMissing(catalog.get(Kinds.QUERY, spec.getWorkspace(), spec.getName())));
            Kinds.QUERY.requireEtag(known.orElse(null), request.getEtag());
            return new QueryChange(
                            means,
                            queries,
                            call.caller(),
                            spec,
                            known.map(SavedQuery::of).orElse(null))
                    .put();
        });
    }

    private Future<Query> restart(Call call, RestartQueryRequest request) {
        Timestamp time = request.getTime();
        if (!Timestamps.isValid(time)) {
            throw Reason.INVALID_ARGUMENT.because("time must be a valid timestamp.");
        }
        // Publish times are whole milliseconds.
        long fromMillis = Math.max(0, time.getSeconds() * 1000 + Math.ceilDiv(time.getNanos(), NANOS_PER_MILLI));
        return change(call, request.getName(), queries -> {
            SavedQuery known = load(request.getWorkspace(), request.getName());
            return new QueryChange(means, queries, call.caller(), known.spec(), known).restart(fromMillis);
        });
    }

    private Future<Query> pause(Call call, GetRequest request) {
        return amend(call, request, query -> query.setPaused(true));
    }

    private Future<Query> resume(Call call, GetRequest request) {
        return amend(call, request, query -> query.setPaused(false).setResumes(query.getResumes() + 1));
    }

    private Future<Query> amend(Call call, GetRequest request, UnaryOperator<StoredQuery.Builder> edit) {
        return change(call, request.getName(), queries -> {
            long workspace = await(catalog.workspace(request.getWorkspace())).id();
            return SavedQuery.of(await(catalog.store()
                    .put(Kinds.QUERY, request.getWorkspace(), request.getName(), "", current -> {
                        StoredQuery stored = current.orElseThrow(() -> Kinds.QUERY.notFound(request.getName()))
                                .spec();
                        return new Draft<>(edit.apply(stored.toBuilder()).build(), workspace);
                    })));
        });
    }

    private Future<Query> change(Call call, String name, Function<Queries, SavedQuery> save) {
        call.caller().require(Action.MANAGE, name);
        return replica.runBlocking(queries -> {
            SavedQuery saved = Conflicts.retrying(() -> save.apply(queries));
            return await(Failures.afterSaving(queries.changed(saved).compose(told -> describe(queries, saved, true))));
        });
    }

    private Future<Query> get(Call call, GetRequest request) {
        call.caller().requireSight(request.getName());
        return replica.runBlocking(
                queries -> await(describe(queries, load(request.getWorkspace(), request.getName()), true)));
    }

    private SavedQuery load(String workspace, String name) {
        return SavedQuery.of(await(catalog.get(Kinds.QUERY, workspace, name)));
    }

    private Future<QueryPage> list(Call call, ListRequest request) {
        return replica.runBlocking(queries -> {
            Page<StoredQuery> page = await(
                    catalog.page(Kinds.QUERY, request, found -> call.caller().maySee(found.name())));
            return QueryPage.newBuilder()
                    .addAllQueries(await(Futures.all(page.resources().stream()
                            .map(query -> describe(queries, SavedQuery.of(query), false))
                            .toList())))
                    .setNextPageToken(page.nextToken())
                    .build();
        });
    }

    private Future<Empty> delete(Call call, DeleteRequest request) {
        call.caller().require(Action.MANAGE, request.getName());
        return replica.runBlocking(queries -> {
            Empty deleted = await(catalog.delete(Kinds.QUERY, request, found -> {}));
            await(Failures.afterSaving(queries.deleted()));
            return deleted;
        });
    }

    private static Future<Query> describe(Queries queries, SavedQuery query, boolean whole) {
        return queries.statusOf(query, whole)
                .map(status -> query.spec().toBuilder()
                        .setEtag(query.resource().etag())
                        .setStatus(status.setCreateTime(query.resource().createTime())
                                .addAllColumns(ResultColumns.of(query.plan()))
                                .setUpdating(query.plan().getUpdating())
                                .addAllSideTopics(query.sideTopics())
                                .setPlan(whole ? PlanText.of(query.plan()) : ""))
                        .build());
    }
}
