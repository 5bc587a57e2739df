package io.cellbus.streaming.runner;

import com.google.common.collect.Streams;
import com.google.protobuf.ByteString;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.QueryStatus;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.engine.sink.Output;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Grants;
import io.cellbus.platform.auth.Principals;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.relay.Outlet;
import io.cellbus.platform.relay.PubSubLink;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.Neighbour;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.streaming.catalog.Kinds;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.CheckpointStore;
import io.cellbus.streaming.checkpoint.CheckpointTables;
import io.cellbus.streaming.input.Bell;
import io.cellbus.streaming.input.Processor;
import io.cellbus.streaming.input.Source;
import io.cellbus.streaming.input.Upstream;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Runs queries for the length of one session of this replica. Any thread may call it. */
public final class Queries {
    private final Session session;
    private final Principals principals;
    private final Commons commons;
    private final PubSubLink link;
    private final CheckpointTables checkpoints;
    private final Holds holds;
    private final Map<Long, QueryWorker> running = new ConcurrentHashMap<>();
    private final ResourceWorkers workers;

    /** To be made on the session's context. */
    public Queries(Session session, Neighbour pubsub, Principals principals, Commons commons, MeterRegistry metrics) {
        this.session = session;
        this.principals = principals;
        this.commons = commons;
        this.link = new PubSubLink(session, pubsub);
        this.checkpoints = new CheckpointTables(session);
        this.holds = new Holds(session, link);
        this.workers = new ResourceWorkers(session, Kinds.QUERY, this::run, metrics);
        session.onCatalogChange(this::compareVersions);
    }

    /** After each save: holds the query's input, and starts it unless it runs somewhere. */
    public Future<Void> changed(SavedQuery query) {
        QueryWorker worker = running.get(query.resource().id());
        if (worker != null) {
            worker.sawVersion(query.resource().version());
        }
        // The query's status tells of a topic that has been deleted.
        return Futures.here(Failures.ignoringMissing(holds.take(query).map(true))
                .compose(held -> Futures.on(
                        session.context(), () -> workers.start(ResourceWorkers.Assignment.of(query.resource())))));
    }

    /** After a query has been deleted: drops its holds, or leaves that to a later sweep. */
    public Future<Void> deleted() {
        return Futures.here(holds.sweep().otherwiseEmpty().mapEmpty());
    }

    public Future<QueryStatus.Builder> statusOf(SavedQuery query, boolean withInputs) {
        return Futures.here(missingGrant(query)
                .otherwise(Optional.empty())
                .compose(missing -> checkpoints
                        .of(query.resource().id())
                        .read()
                        .compose(checkpoint -> QueryStatuses.of(
                                query,
                                checkpoint,
                                missing,
                                upstreamOf(query.resource().workspace()),
                                withInputs))));
    }

    /** Where the messages begin that are published from a time on: 0 for all, and Long.MAX_VALUE for new ones. */
    public Future<SourceStart> startOf(String workspace, String topic, long fromMillis) {
        EndsRequest.Builder request = EndsRequest.newBuilder().setTopic(topic);
        boolean latest = fromMillis == Long.MAX_VALUE;
        return upstreamOf(workspace)
                .ends(latest ? request : request.setFromMillis(fromMillis))
                .map(ends -> SourceStart.newBuilder()
                        .setIncarnation(ends.getIncarnation())
                        .addAllOffsets(latest ? ends.getEndsList() : ends.getStartsList())
                        .build());
    }

    /** It takes a start for each of the plan's sources, or none to read all. */
    public TransientRun open(String workspace, Plan plan, List<SourceStart> starts, long maxStateBytes, Output output) {
        return new TransientRun(
                new TransientRun.Request(workspace, plan, starts, maxStateBytes),
                output,
                commons,
                upstreamOf(workspace));
    }

    /** Reads one topic for as long as the caller likes. */
    public Reading follow(String workspace, String topic, SourceStart start, Processor processor) {
        Source source = new Source(FlowProcessor.positionOf(topic, start), false, 0, false);
        return new Reading(
                workspace, commons, upstreamOf(workspace), List.of(source), false, new Bell(), processor, () -> {});
    }

    private Future<Optional<String>> missingGrant(SavedQuery query) {
        return principals
                .grants(query.resource().workspace(), query.stored().getPrincipal())
                .map(grants -> query.missingGrant(grants.orElseGet(() -> Grants.of(List.of()))));
    }

    private Upstream upstreamOf(String workspace) {
        return new Upstream() {
            @Override
            public Future<FetchResponse> fetch(FetchRequest.Builder request) {
                return link.fetch(request.setWorkspace(workspace).build());
            }

            @Override
            public Future<TopicEnds> ends(EndsRequest.Builder request) {
                return link.ends(request.setWorkspace(workspace).build());
            }
        };
    }

    /** A worker that missed a change might rest for ever, so a failure here ends the session. */
    private void compareVersions() {
        if (running.isEmpty()) {
            return;
        }
        session.query(
                        "SELECT id, version FROM streaming.resource WHERE id = ANY ($1)",
                        Tuple.tuple().addArrayOfLong(running.keySet().toArray(Long[]::new)))
                .onFailure(session::end)
                .onSuccess(rows -> rows.forEach(row -> {
                    QueryWorker worker = running.get(row.getLong(0));
                    if (worker != null) {
                        worker.sawVersion(row.getLong(1));
                    }
                }));
    }

    private void run(ResourceWorkers.Assignment query, Future<Void> stop) {
        Holds.Mover mover = holds.moverOf(query);
        QueryWorker worker = new QueryWorker(new Assigned(query, mover), commons);
        running.put(query.id(), worker);
        stop.onSuccess(now -> worker.stop());
        try {
            worker.run();
        } finally {
            running.remove(query.id(), worker);
            Futures.await(mover.halt());
        }
    }

    private final class Assigned implements Surroundings, Outlet {
        private final ResourceWorkers.Assignment query;
        private final Holds.Mover mover;

        Assigned(ResourceWorkers.Assignment query, Holds.Mover mover) {
            this.query = query;
            this.mover = mover;
        }

        @Override
        public CheckpointStore checkpoints() {
            return checkpoints.of(query.id());
        }

        @Override
        public Upstream upstream() {
            return upstreamOf(query.workspace());
        }

        @Override
        public Outlet outlet() {
            return this;
        }

        @Override
        public Future<?> append(BatchAppend.Builder append) {
            return link.append(query.workspace(), append);
        }

        @Override
        public Future<?> restore(String topic) {
            return link.ensureLasting(query.workspace(), topic);
        }

        @Override
        public Optional<SavedQuery> load() {
            RowSet<Row> rows = Futures.await(Futures.on(
                    session.context(),
                    () -> session.query(
                            "SELECT version, spec, created FROM streaming.resource WHERE id = $1",
                            Tuple.of(query.id()))));
            return Streams.stream(rows)
                    .findFirst()
                    .map(row -> SavedQuery.of(new Resource<>(
                            query.id(),
                            query.workspace(),
                            query.name(),
                            query.parent(),
                            row.getLong(0),
                            Frames.decode(
                                    Kinds.QUERY.prototype(), row.getBuffer(1).getBytes()),
                            ByteString.EMPTY,
                            row.getOffsetDateTime(2).toInstant())));
        }

        @Override
        public Optional<String> missingGrant(SavedQuery saved) {
            return Futures.await(Queries.this.missingGrant(saved));
        }

        @Override
        public void dropOtherHolds(SavedQuery saved) {
            Futures.await(holds.dropOthers(saved));
        }

        @Override
        public void hold(SavedQuery saved, boolean rewind) {
            Futures.await(holds.take(saved));
            if (rewind) {
                Futures.await(mover.rewind(saved));
            }
        }

        @Override
        public void release(List<TopicPosition> positions) {
            mover.release(positions);
        }
    }
}
