package io.cellbus.pubsub.dead;

import com.google.common.collect.Streams;
import io.cellbus.api.v1.MessagePlace;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.Failures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The SQL of dead letters. For the session's context only. */
public record DeadLetterTable(Session session) {
    private static final String SELECT = """
            SELECT part, message_offset, generation, epoch, time_millis, attempts, copy_topic, copy_part, copy_offset,
                   coalesce(redrive, 0), redrives
            FROM pubsub.dead_letter WHERE subscription = $1 AND
            """;

    /** A cursor waits for the redriven messages after a place in the queue, and perhaps for those from an offset on. */
    public record Awaited(int partition, long afterPlace, long fromOffset) {}

    /** A message that has died before keeps its count of redrives. */
    public Future<?> save(long subscription, List<DeadLetter> letters) {
        Tuple parameters = new Columns<>(Tuple.of(session.id(), subscription), letters)
                .ints(DeadLetter::partition)
                .longs(DeadLetter::offset)
                .longs(DeadLetter::generation)
                .longs(DeadLetter::epoch)
                .longs(DeadLetter::timeMillis)
                .ints(DeadLetter::attempts)
                .longs(letter -> letter.copyPartition().resource())
                .ints(letter -> letter.copyPartition().part())
                .longs(DeadLetter::copyOffset)
                .parameters();
        return session.query("""
                INSERT INTO pubsub.dead_letter (subscription, part, message_offset, generation, epoch, time_millis,
                                                attempts, copy_topic, copy_part, copy_offset)
                SELECT $2, * FROM unnest($3::integer[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[],
                                         $8::integer[], $9::bigint[], $10::integer[], $11::bigint[])
                WHERE (SELECT pubsub.fence($1, ARRAY[$2::bigint], ARRAY[0]) = '{}')
                ON CONFLICT (subscription, part, message_offset) DO UPDATE
                SET generation = excluded.generation, attempts = excluded.attempts, copy_topic = excluded.copy_topic,
                    copy_part = excluded.copy_part, copy_offset = excluded.copy_offset, redrive = NULL
                """, parameters);
    }

    /** The offsets that a seek takes a cursor of some generation over. */
    public record Passed(int partition, long generation, long start, long end) {}

    /** Deletes the letters among the offsets that are of other generations, unless they were redriven. */
    public Future<?> forgetEarlier(long subscription, List<Passed> passed) {
        Tuple parameters = new Columns<>(Tuple.of(session.id(), subscription), passed)
                .ints(Passed::partition)
                .longs(Passed::generation)
                .longs(Passed::start)
                .longs(Passed::end)
                .parameters();
        return session.query("""
                DELETE FROM pubsub.dead_letter d
                USING unnest($3::integer[], $4::bigint[], $5::bigint[], $6::bigint[]) passed(part, generation, low, high)
                WHERE d.subscription = $2 AND d.part = passed.part AND message_offset >= low AND message_offset < high
                  AND d.generation <> passed.generation AND redrive IS NULL
                  AND (SELECT pubsub.fence($1, ARRAY[$2::bigint], ARRAY[0]) = '{}')
                """, parameters);
    }

    /** In order of offset. */
    public Future<List<DeadLetter>> within(long subscription, int partition, long start, long end, int most) {
        return select(
                "part = $2 AND message_offset >= $3 AND message_offset < $4 ORDER BY message_offset LIMIT $5::integer",
                Tuple.of(subscription, partition, start, end, most));
    }

    /** In order of the queue. */
    public Future<List<DeadLetter>> queuedAfter(long subscription, int partition, long place, int most) {
        return select(
                "part = $2 AND redrive > $3 ORDER BY redrive LIMIT $4::integer",
                Tuple.of(subscription, partition, place, most));
    }

    private Future<List<DeadLetter>> select(String rest, Tuple parameters) {
        return session.query(SELECT + rest, parameters)
                .map(rows -> Streams.stream(rows)
                        .map(row -> new DeadLetter(
                                row.getInteger(0),
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(3),
                                row.getLong(4),
                                row.getInteger(5),
                                new LeaseKey(row.getLong(6), row.getInteger(7)),
                                row.getLong(8),
                                row.getLong(9),
                                row.getInteger(10)))
                        .toList());
    }

    /** By partition, the last place in its queue. */
    public Future<Map<Integer, Long>> lastPlaces(long subscription) {
        return byPartition(
                "SELECT part, max(redrive) FROM pubsub.dead_letter WHERE subscription = $1 AND redrive IS NOT NULL GROUP BY 1",
                Tuple.of(subscription));
    }

    /** Queues letters of one partition behind a place, and returns how many. A failure ends the session. */
    public Future<Integer> enqueue(long subscription, int partition, long afterPlace, List<DeadLetter> letters) {
        Tuple parameters = new Columns<>(Tuple.of(session.id(), subscription, partition, afterPlace), letters)
                .longs(DeadLetter::offset)
                .ints(DeadLetter::redrives)
                .parameters();
        return Failures.afterSaving(session.query("SELECT pubsub.redrive($1, $2, $3, $4, $5, $6)", parameters)
                        .onFailure(session::end))
                .map(rows -> rows.iterator().next().getInteger(0));
    }

    /** By partition of the topic, the lowest copy in it that a subscription waits for. */
    public Future<Map<Integer, Long>> lowestCopies(long topic, long subscription, List<Awaited> awaited) {
        return byPartition(
                """
                SELECT copy_part, min(copy_offset)
                FROM unnest($3::integer[], $4::bigint[], $5::bigint[]) cursors(part, place, lowest)
                JOIN pubsub.dead_letter USING (part)
                WHERE copy_topic = $1 AND subscription = $2 AND redrive IS NOT NULL
                  AND (redrive > place OR message_offset >= lowest)
                GROUP BY 1
                """,
                new Columns<>(Tuple.of(topic, subscription), awaited)
                        .ints(Awaited::partition)
                        .longs(Awaited::afterPlace)
                        .longs(Awaited::fromOffset)
                        .parameters());
    }

    private Future<Map<Integer, Long>> byPartition(String sql, Tuple parameters) {
        return session.query(sql, parameters)
                .map(rows -> Streams.stream(rows)
                        .collect(Collectors.toMap(row -> row.getInteger(0), row -> row.getLong(1))));
    }

    /** Where a letter's copy is, unless its topic has been deleted. */
    public Future<Optional<MessagePlace>> placeOf(DeadLetter letter) {
        return session.query(
                        "SELECT name FROM pubsub.resource WHERE id = $1",
                        Tuple.of(letter.copyPartition().resource()))
                .map(rows -> Streams.stream(rows)
                        .findAny()
                        .map(row -> MessagePlace.newBuilder()
                                .setTopic(row.getString(0))
                                .setPartition(letter.copyPartition().part())
                                .setOffset(letter.copyOffset())
                                .build()));
    }
}
