package io.cellbus.streaming.planning;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.WorkThreads;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.rpc.Seats;
import io.cellbus.sql.query.Planned;
import io.cellbus.sql.query.QueryPlanner;
import io.cellbus.sql.query.StreamColumns;
import io.cellbus.streaming.catalog.StreamingCatalog;
import io.cellbus.streaming.catalog.TopicDirectory;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Compiles streams and SQL on threads of its own. For threads that may wait. */
@Singleton
public final class Planner {
    private static final int THREADS = 4;
    private static final int MAX_WAITING = 2000;
    private static final int MAX_WAITING_PER_WORKSPACE = 1000;
    private static final String REHEARSAL = """
            SELECT window_start, a.k, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(_publish_time), INTERVAL '1' HOUR)) a
            WHERE a.k > 0 GROUP BY window_start, window_end, a.k""";

    private final StreamingCatalog catalog;
    private final TopicDirectory topics;
    private final WorkThreads threads = new WorkThreads("plan", THREADS);
    private final Seats seats = new Seats("statements to plan", MAX_WAITING, MAX_WAITING_PER_WORKSPACE);
    private final AtomicBoolean warm = new AtomicBoolean();

    Planner(StreamingCatalog catalog, TopicDirectory topics) {
        this.catalog = catalog;
        this.topics = topics;
    }

    public VisibleStreams streamsFor(Caller caller, String workspace) {
        return new VisibleStreams(catalog, topics, await(catalog.workspace(workspace)), caller);
    }

    public Planned plan(String sql, VisibleStreams streams, boolean bounded) {
        if (sql.isBlank()) {
            throw Reason.INVALID_ARGUMENT.because("sql is empty. Send a query, such as SELECT * FROM my_stream.");
        }
        return run(streams.workspace().name(), () -> QueryPlanner.plan(sql, streams, bounded));
    }

    public Plan planContinuous(String sql, VisibleStreams streams) {
        Planned planned = plan(sql, streams, false);
        if (planned.explain()) {
            throw Reason.INVALID_ARGUMENT.because("EXPLAIN does not run continuously. Send it to POST /sql.");
        }
        return planned.plan();
    }

    public StoredStream define(SqlStream spec) {
        Topic topic = topics.get(spec.getWorkspace(), spec.getTopic());
        Optional<Schema> schema = Optional.of(topic)
                .filter(bound ->
                        spec.getColumnsCount() == 0 && !bound.getSchema().isEmpty())
                .map(topics::schemaOf);
        StoredStream stream = run(spec.getWorkspace(), () -> StreamDefinitions.compile(spec, topic, schema));
        warmUp();
        return stream;
    }

    private <T> T run(String workspace, Supplier<T> work) {
        return await(seats.during(workspace, () -> threads.run(work)));
    }

    /** Loads the planner's classes in the background. It waits for a stream, so a cell without SQL pays nothing. */
    public void warmUp() {
        if (!warm.getAndSet(true)) {
            threads.run(Planner::rehearse)
                    .onFailure(failure -> Logger.getLogger(Planner.class).error("Cannot plan SQL", failure));
        }
    }

    private static Planned rehearse() {
        StreamSource stream = StreamSource.newBuilder()
                .setStream("s")
                .addColumns(StreamColumns.compile("k", "BIGINT", ""))
                .build();
        return QueryPlanner.plan(REHEARSAL, name -> stream, false);
    }
}
