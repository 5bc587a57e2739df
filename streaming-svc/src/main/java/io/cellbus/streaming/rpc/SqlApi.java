package io.cellbus.streaming.rpc;

import static io.cellbus.platform.Futures.await;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.SqlRequest;
import io.cellbus.api.v1.SqlResult;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.api.v1.WatchSqlRequest;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.rpc.Api;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Seats;
import io.cellbus.platform.rpc.ServerStream;
import io.cellbus.sql.query.PlanText;
import io.cellbus.sql.query.Planned;
import io.cellbus.streaming.adhoc.LiveSql;
import io.cellbus.streaming.adhoc.LiveTopic;
import io.cellbus.streaming.adhoc.OneOff;
import io.cellbus.streaming.adhoc.ResultColumns;
import io.cellbus.streaming.adhoc.Starts;
import io.cellbus.streaming.catalog.Kinds;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.StreamingSpecs;
import io.cellbus.streaming.planning.Planner;
import io.cellbus.streaming.planning.VisibleStreams;
import io.cellbus.streaming.runner.Queries;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;

/** SQL that is not saved: run once, explained, or watched. */
@Singleton
final class SqlApi implements Api {
    private final Seats oneOff = new Seats("ad hoc queries", 128, 64);
    private final Seats live = new Seats("live queries", 1000, 250);
    private final Vertx vertx;
    private final StreamingCatalog catalog;
    private final Planner planner;
    private final Replica<Queries> replica;

    SqlApi(Vertx vertx, StreamingCatalog catalog, Planner planner, Replica<Queries> replica) {
        this.vertx = vertx;
        this.catalog = catalog;
        this.planner = planner;
        this.replica = replica;
    }

    @Override
    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                Endpoint.unary(StreamingRpcs.RUN_SQL, this::run),
                Endpoint.serverStreaming(StreamingRpcs.WATCH_SQL, this::watch));
    }

    private Future<SqlResult> run(Call call, SqlRequest request) {
        return oneOff.during(
                request.getWorkspace(),
                () -> replica.runBlocking(queries -> {
                    VisibleStreams streams = planner.streamsFor(call.caller(), request.getWorkspace());
                    Planned planned = planner.plan(request.getSql(), streams, true);
                    if (planned.explain()) {
                        return explain(request.getSql(), streams, planned.plan());
                    }
                    SqlResult result =
                            OneOff.run(vertx, queries, request.getWorkspace(), planned.plan(), call.abandoned());
                    planned.plan()
                            .getSourcesList()
                            .forEach(source -> await(call.requireStill(Action.CONSUME, source.getTopic())));
                    return result;
                }));
    }

    private SqlResult explain(String sql, VisibleStreams streams, Plan bounded) {
        String text;
        try {
            text = PlanText.of(planner.plan(sql, streams, false).plan());
        } catch (CellbusException refusal) {
            if (refusal.reason() != Reason.INVALID_ARGUMENT) {
                throw refusal;
            }
            text = "It runs only ad hoc. " + refusal.getMessage() + "\n" + PlanText.of(bounded);
        }
        return SqlResult.newBuilder()
                .addColumns(ResultColumns.column("plan", Term.Type.TEXT))
                .addAllRows(text.lines()
                        .map(line -> "{\"plan\":\""
                                + new String(JsonStringEncoder.getInstance().quoteAsString(line)) + "\"}")
                        .toList())
                .build();
    }

    private Future<Void> watch(Call call, WatchSqlRequest request, ServerStream<SqlUpdate> stream) {
        StreamingSpecs.requireKnown(request.getStart());
        if (request.getWhatCase() == WatchSqlRequest.WhatCase.WHAT_NOT_SET) {
            throw Reason.INVALID_ARGUMENT.because("Send sql, or the name of a saved query in query.");
        }
        String workspace = request.getWorkspace();
        long fromMillis = Starts.millisOf(request.getStart());
        return live.during(
                        workspace,
                        () -> replica.runBlocking(queries -> {
                            if (request.hasSql()) {
                                Plan plan = planner.planContinuous(
                                        request.getSql(), planner.streamsFor(call.caller(), workspace));
                                LiveSql.run(queries, workspace, plan, fromMillis, stream);
                            } else {
                                LiveTopic.run(
                                        queries,
                                        readable(call.caller(), workspace, request.getQuery()),
                                        fromMillis,
                                        stream);
                            }
                            return stream;
                        }))
                .mapEmpty();
    }

    private SavedQuery readable(Caller caller, String workspace, String name) {
        caller.requireSight(name);
        SavedQuery query = SavedQuery.of(await(catalog.get(Kinds.QUERY, workspace, name)));
        caller.require(Action.CONSUME, query.spec().getInto());
        return query;
    }
}
