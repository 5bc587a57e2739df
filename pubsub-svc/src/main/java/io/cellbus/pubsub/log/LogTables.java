package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Region;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The SQL of a partition's owner. For the session's context only. */
final class LogTables {
    private static final String APPEND_CALL =
            "pubsub.append_batches($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)";
    private static final String APPEND = "SELECT " + APPEND_CALL;
    private static final String APPEND_AND_SCHEDULE =
            "SELECT pubsub.add_schedule(" + APPEND_CALL + ", $4, $5, $19, $20, $21, $22)";

    /** The position is that of its batch among the rows, from 1. */
    private record ScheduledRun(int position, long start, long end, long dueMillis) {}

    private final Session session;
    private final Pool writer;

    LogTables(Session session) {
        this.session = session;
        this.writer = session.newPool(1);
    }

    /** Commits the rows together, but for those of the returned partitions, whose leases are gone. */
    Future<Set<LeaseKey>> append(List<BatchRow> rows, List<UUID> completedObjects, Set<UUID> sharedObjects) {
        Tuple parameters = new Columns<>(
                        Tuple.of(session.id())
                                .addArrayOfUUID(completedObjects.toArray(UUID[]::new))
                                .addArrayOfUUID(sharedObjects.toArray(UUID[]::new)),
                        rows)
                .longs(row -> row.partition().resource())
                .ints(row -> row.partition().part())
                .longs(BatchRow::endOffset)
                .ints(BatchRow::count)
                .longs(BatchRow::epoch)
                .longs(BatchRow::timeMillis)
                .longs(row -> row.producer().id())
                .ints(row -> row.producer().epoch())
                .longs(row -> row.producer().sequence())
                .ints(row -> row.location().size())
                .ints(BatchRow::checksum)
                .uuids(row -> row.location() instanceof Location.InObject at ? at.object() : null)
                .ints(row -> row.location() instanceof Location.InObject at ? at.offset() : 0)
                .bytes(row ->
                        row.ids().size() == 0 ? null : wrap(Region.of(row.ids().bytes())))
                .bytes(row -> row.location() instanceof Location.Inline inline ? wrap(inline.bytes()) : null)
                .parameters();
        List<ScheduledRun> runs = scheduledRuns(rows);
        if (!runs.isEmpty()) {
            new Columns<>(parameters, runs)
                    .ints(ScheduledRun::position)
                    .longs(ScheduledRun::start)
                    .longs(ScheduledRun::end)
                    .longs(ScheduledRun::dueMillis);
        }
        return writer.preparedQuery(runs.isEmpty() ? APPEND : APPEND_AND_SCHEDULE)
                .execute(parameters)
                .timeout(Session.QUERY_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .map(result -> Arrays.stream(only(result).getArrayOfIntegers(0))
                        .map(position -> rows.get(position - 1).partition())
                        .collect(Collectors.toSet()));
    }

    private static List<ScheduledRun> scheduledRuns(List<BatchRow> rows) {
        List<ScheduledRun> runs = new ArrayList<>(0);
        for (int i = 0; i < rows.size(); i++) {
            long first = rows.get(i).firstOffset();
            for (CheckedBatch.Scheduled run : rows.get(i).scheduled()) {
                runs.add(new ScheduledRun(i + 1, first + run.start(), first + run.end(), run.dueMillis()));
            }
        }
        return runs;
    }

    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to wrap an array without copying it.
    private static Buffer wrap(Region bytes) {
        return Buffer.buffer(Unpooled.wrappedBuffer(bytes.array(), bytes.start(), bytes.length()));
    }

    Future<Void> requireLease(LeaseKey partition) {
        return fenced(
                "SELECT pubsub.fence($1, ARRAY[$2::bigint], ARRAY[$3::integer]) = '{}'",
                Tuple.of(session.id(), partition.resource(), partition.part()));
    }

    Future<Void> setClosed(LeaseKey partition, boolean closed) {
        return fenced(
                "SELECT pubsub.set_closed($1, $2, $3, $4)",
                Tuple.of(session.id(), partition.resource(), partition.part(), closed));
    }

    /** Runs a statement that tells whether the partition's lease still exists. */
    private Future<Void> fenced(String sql, Tuple parameters) {
        return session.query(sql, parameters)
                .onFailure(session::end)
                .compose(rows ->
                        only(rows).getBoolean(0) ? Future.succeededFuture() : Future.failedFuture(Leases.deleted()));
    }

    Future<Boolean> exists(long topic) {
        return session.query("SELECT id FROM pubsub.resource WHERE id = $1", Tuple.of(topic))
                .map(rows -> rows.size() > 0);
    }

    /** For each epoch of a topic, where its run of offsets ends. */
    Future<Map<Long, Long>> epochEnds(long topic) {
        return session.query("""
                        SELECT name, coalesce(lead(first_offset) OVER (PARTITION BY part ORDER BY first_offset),
                                              pubsub.end_offset(topic, part))
                        FROM pubsub.epoch WHERE topic = $1
                        """, Tuple.of(topic)).map(rows -> {
            Map<Long, Long> ends = new HashMap<>();
            rows.forEach(row -> ends.put(row.getLong(0), row.getLong(1)));
            return ends;
        });
    }

    Future<List<Long>> endOffsets(List<LeaseKey> partitions) {
        return session.query(
                        "SELECT pubsub.end_offset(t, p) FROM unnest($1::bigint[], $2::integer[]) AS _(t, p)",
                        columnsOf(partitions).parameters())
                .map(rows -> each(rows, row -> row.getLong(0)));
    }

    static Columns<LeaseKey> columnsOf(List<LeaseKey> partitions) {
        return new Columns<>(Tuple.tuple(), partitions)
                .longs(LeaseKey::resource)
                .ints(LeaseKey::part);
    }

    /** Registers names for objects that this session may upload. */
    Future<List<UUID>> registerObjects(int count) {
        return session.query("""
                        INSERT INTO pubsub.loose_object (object, holder)
                        SELECT gen_random_uuid(), $1 FROM generate_series(1, $2::integer)
                        WHERE pubsub.commit_durably() RETURNING object
                        """, Tuple.of(session.id(), count)).map(rows -> each(rows, row -> row.getUUID(0)));
    }

    /** Leaves an object to the collector, which keeps it if some of its batches did commit. */
    void releaseObject(UUID object) {
        session.query("SELECT pubsub.release_object($1)", Tuple.of(object));
    }

    static <T> List<T> each(RowSet<Row> rows, Function<Row, T> convert) {
        List<T> values = new ArrayList<>(rows.size());
        rows.forEach(row -> values.add(convert.apply(row)));
        return values;
    }

    private static Row only(RowSet<Row> rows) {
        return rows.iterator().next();
    }
}
