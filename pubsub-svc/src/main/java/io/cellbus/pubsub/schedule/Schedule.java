package io.cellbus.pubsub.schedule;

import com.google.common.collect.Streams;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The delivery times of messages, and their cancellations, as stored. For the session's context only. */
public record Schedule(Session session) {
    private static final int CANCELLATIONS_AT_ONCE = 1000;

    /** Neighbouring messages with one delivery time. */
    public record Run(int partition, long start, long end, long dueMillis) {}

    /** A partition that has runs. */
    public record Head(LeaseKey partition, long lowestOffset, long earliestMillis) {}

    /** Which offsets from {@code start} up to {@code end} are cancelled. */
    public record Cancellations(long start, long end, Set<Long> offsets) {
        public static final Cancellations UNKNOWN = new Cancellations(0, 0, Set.of());

        public boolean covers(long offset) {
            return offset >= start && offset < end;
        }
    }

    /**
     * What a cursor has to do with the schedule.
     *
     * @param parkedBelow it has set aside the runs from {@code start} up to here, and has not met the later ones
     * @param seenBelow it has settled nothing from here on
     */
    public record View(
            int partition, long start, long parkedBelow, long seenBelow, long end, long afterMillis, long afterEnd) {}

    /** How many messages of a view are pending, and by how many its lag differs from its unsettled offsets. */
    public record Counts(long pending, long lagChange) {}

    /** In order of time: at most so many due runs after a place, then the first that is not due. */
    public Future<List<Run>> due(LeaseKey partition, long afterMillis, long afterEnd, long nowMillis, int most) {
        return session.query(
                        "SELECT part, first_offset, end_offset, due_millis FROM pubsub.due_runs($1, $2, $3, $4, $5, $6)",
                        Tuple.of(partition.resource(), partition.part(), afterMillis, afterEnd, nowMillis, most))
                .map(Schedule::runs);
    }

    /** The runs from a message on, in order of time, partition and offset. The first may start before the message. */
    Future<List<Run>> from(long topic, long dueMillis, int partition, long offset, int most) {
        return session.query("""
                        SELECT p.part, greatest(first_offset, start_offset), end_offset, due_millis
                        FROM pubsub.partition p, LATERAL (
                            SELECT * FROM pubsub.schedule s
                            WHERE s.topic = p.topic AND s.part = p.part AND s.end_offset + 0 > p.start_offset
                              AND (due_millis, end_offset) > ($2::bigint,
                                  CASE WHEN p.part < $3 THEN 9223372036854775807 WHEN p.part = $3 THEN $4::bigint ELSE 0 END)
                            ORDER BY due_millis, end_offset LIMIT $5::integer) run
                        WHERE p.topic = $1 ORDER BY due_millis, p.part, end_offset LIMIT $5::integer
                        """, Tuple.of(topic, dueMillis, partition, offset, most))
                .map(Schedule::runs);
    }

    private static List<Run> runs(RowSet<Row> rows) {
        return Streams.stream(rows)
                .map(row -> new Run(row.getInteger(0), row.getLong(1), row.getLong(2), row.getLong(3)))
                .toList();
    }

    public Future<List<Head>> headsOf(long topic) {
        return heads(topic, topic);
    }

    public Future<List<Head>> allHeads() {
        return heads(0, Long.MAX_VALUE);
    }

    private Future<List<Head>> heads(long fromTopic, long toTopic) {
        return session.query("SELECT * FROM pubsub.scheduled_partitions($1, $2)", Tuple.of(fromTopic, toTopic))
                .map(rows -> Streams.stream(rows)
                        .map(row -> new Head(
                                new LeaseKey(row.getLong(0), row.getInteger(1)), row.getLong(2), row.getLong(3)))
                        .toList());
    }

    /** They cover the offset, and perhaps all after it. */
    public Future<Cancellations> cancellationsFrom(LeaseKey partition, long offset) {
        return session.query("""
                        SELECT message_offset FROM pubsub.cancelled
                        WHERE topic = $1 AND part = $2 AND message_offset >= $3 ORDER BY 1 LIMIT $4::integer
                        """, Tuple.of(partition.resource(), partition.part(), offset, CANCELLATIONS_AT_ONCE))
                .map(rows -> {
                    List<Long> found =
                            Streams.stream(rows).map(row -> row.getLong(0)).toList();
                    long end = found.size() < CANCELLATIONS_AT_ONCE ? Long.MAX_VALUE : found.getLast() + 1;
                    return new Cancellations(offset, end, Set.copyOf(found));
                });
    }

    public Future<Boolean> isCancelled(LeaseKey partition, long offset) {
        return cancellationsFrom(partition, offset).map(found -> found.offsets().contains(offset));
    }

    /** Returns the message's delivery time, or nothing if it was not pending. */
    Future<Optional<Long>> cancel(LeaseKey partition, long offset, long nowMillis) {
        return Failures.afterSaving(session.query(
                        "SELECT pubsub.cancel($1, $2, $3, $4)",
                        Tuple.of(partition.resource(), partition.part(), offset, nowMillis)))
                .map(rows -> Optional.ofNullable(rows.iterator().next().getLong(0)));
    }

    /** One for each view, in order. */
    public Future<List<Counts>> count(long topic, List<View> views, long nowMillis) {
        Tuple parameters = new Columns<>(Tuple.of(topic, nowMillis), views)
                .ints(View::partition)
                .longs(View::start)
                .longs(View::parkedBelow)
                .longs(View::seenBelow)
                .longs(View::end)
                .longs(View::afterMillis)
                .longs(View::afterEnd)
                .parameters();
        return session.query("""
                        SELECT pending::bigint, (parked_due - unmet_pending - (
                            SELECT count(*) FROM pubsub.cancelled c WHERE c.topic = $1 AND c.part = v.part
                               AND message_offset >= greatest(v.low, v.seen) AND message_offset < v.high))::bigint
                        FROM unnest($3::integer[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[], $9::bigint[])
                             WITH ORDINALITY v(part, low, parked, seen, high, after_millis, after_end, n), LATERAL (
                            SELECT coalesce(sum(stop - start) FILTER (WHERE due_millis > $2), 0) AS pending,
                                   coalesce(sum(stop - middle) FILTER (WHERE due_millis > $2), 0) AS unmet_pending,
                                   coalesce(sum(middle - start) FILTER (WHERE due_millis <= $2), 0) AS parked_due
                            FROM (SELECT *, greatest(start, least(stop, v.parked)) AS middle FROM (
                                SELECT due_millis, greatest(first_offset, v.low) AS start, least(end_offset, v.high) AS stop
                                FROM pubsub.schedule s WHERE s.topic = $1 AND s.part = v.part
                                  AND (due_millis, end_offset) > (v.after_millis, v.after_end)) cut) runs
                            WHERE start < stop) sums
                        ORDER BY n
                        """, parameters)
                .map(rows -> Streams.stream(rows)
                        .map(row -> new Counts(row.getLong(0), row.getLong(1)))
                        .toList());
    }
}
