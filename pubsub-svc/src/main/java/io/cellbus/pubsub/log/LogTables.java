package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.lease.LeaseKey;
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

/** The SQL of the log. For the session's context only. */
final class LogTables {
    record EpochStart(long firstOffset, long lastMillis) {}

    private final Session session;
    private final Pool writer;

    LogTables(Session session) {
        this.session = session;
        this.writer = session.newPool(1);
    }

    /** Commits the rows together, but for those of the returned partitions, whose leases are gone. */
    Future<Set<LeaseKey>> append(List<BatchRow> rows, List<UUID> completedObjects) {
        Tuple parameters = new Columns<>(
                        Tuple.of(session.id()).addArrayOfUUID(completedObjects.toArray(UUID[]::new)), rows)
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
                .uuids(row -> row.location() instanceof BatchRow.InObject at ? at.object() : null)
                .ints(row -> row.location() instanceof BatchRow.InObject at ? at.offset() : 0)
                .bytes(row ->
                        row.ids().size() == 0 ? null : wrap(Region.of(row.ids().bytes())))
                .bytes(row -> row.location() instanceof BatchRow.Inline inline ? wrap(inline.bytes()) : null)
                .parameters();
        return writer.preparedQuery(
                        "SELECT pubsub.append_batches($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)")
                .execute(parameters)
                .timeout(Session.QUERY_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .map(result -> Arrays.stream(only(result).getArrayOfIntegers(0))
                        .map(position -> rows.get(position - 1).partition())
                        .collect(Collectors.toSet()));
    }

    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to wrap an array without copying it.
    private static Buffer wrap(Region bytes) {
        return Buffer.buffer(Unpooled.wrappedBuffer(bytes.array(), bytes.start(), bytes.length()));
    }

    /** Rows with their inline bytes, but without their ids. */
    Future<List<BatchRow>> readBatches(LeaseKey partition, long fromOffset, int maxBytes) {
        return read(partition, fromOffset, maxBytes, true);
    }

    /** Rows with their ids, but without their inline bytes. */
    Future<List<BatchRow>> readIndex(LeaseKey partition, long fromOffset, int maxBytes) {
        return read(partition, fromOffset, maxBytes, false);
    }

    private Future<List<BatchRow>> read(LeaseKey partition, long fromOffset, long maxBytes, boolean withData) {
        return session.query("""
                        SELECT end_offset, count, epoch, time_millis, producer, producer_epoch, sequence, ids,
                               object, object_offset, size, data
                        FROM pubsub.read_batches($1, $2, $3, $4, $5)
                        """, Tuple.of(partition.resource(), partition.part(), fromOffset, maxBytes, withData))
                .map(rows -> each(rows, row -> batchRow(partition, row)));
    }

    private static BatchRow batchRow(LeaseKey partition, Row row) {
        Buffer ids = row.getBuffer(7);
        UUID object = row.getUUID(8);
        Buffer data = row.getBuffer(11);
        return new BatchRow(
                partition,
                row.getLong(0) - row.getInteger(1),
                row.getInteger(1),
                row.getLong(2),
                row.getLong(3),
                new Producer(row.getLong(4), row.getInteger(5), row.getLong(6)),
                ids == null ? IdList.EMPTY : new IdList(ids.getBytes()),
                object != null
                        ? new BatchRow.InObject(object, row.getInteger(9), row.getInteger(10))
                        : new BatchRow.Inline(Region.of(data == null ? new byte[0] : data.getBytes())));
    }

    Future<Boolean> exists(long topic) {
        return session.query("SELECT id FROM pubsub.resource WHERE id = $1", Tuple.of(topic))
                .map(rows -> rows.size() > 0);
    }

    Future<EpochStart> startEpoch(LeaseKey partition, long name) {
        return session.query(
                        "SELECT first, last_millis FROM pubsub.start_epoch($1, $2, $3, $4)",
                        Tuple.of(session.id(), partition.resource(), partition.part(), name))
                .map(rows -> new EpochStart(only(rows).getLong(0), only(rows).getLong(1)));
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
        return perPartition(
                "SELECT pubsub.end_offset(t, p) FROM unnest($1::bigint[], $2::integer[]) AS _(t, p)",
                partitions,
                List.of());
    }

    Future<List<Long>> offsetsAt(List<LeaseKey> partitions, long millis) {
        return perPartition(
                "SELECT pubsub.offset_at(t, p, $3) FROM unnest($1::bigint[], $2::integer[]) AS _(t, p)",
                partitions,
                List.of(millis));
    }

    /** When the message at each offset was published; {@code Long.MAX_VALUE} for an offset past the end. */
    Future<List<Long>> timesAt(List<LeaseKey> partitions, List<Long> offsets) {
        return perPartition("""
                SELECT coalesce(pubsub.time_at(t, p, o), 9223372036854775807)
                FROM unnest($1::bigint[], $2::integer[], $3::bigint[]) AS _(t, p, o)
                """, partitions, List.<Object>of((Object) offsets.toArray(Long[]::new)));
    }

    private Future<List<Long>> perPartition(String sql, List<LeaseKey> partitions, List<Object> more) {
        Tuple parameters = new Columns<>(Tuple.tuple(), partitions)
                .longs(LeaseKey::resource)
                .ints(LeaseKey::part)
                .parameters();
        more.forEach(parameters::addValue);
        return session.query(sql, parameters).map(rows -> each(rows, row -> row.getLong(0)));
    }

    /** Registers names for objects that this session may upload. */
    Future<List<UUID>> registerObjects(int count) {
        return session.query("""
                        INSERT INTO pubsub.loose_object (object, holder)
                        SELECT gen_random_uuid(), $1 FROM generate_series(1, $2::integer)
                        WHERE pubsub.commit_durably() RETURNING object
                        """, Tuple.of(session.id(), count)).map(rows -> each(rows, row -> row.getUUID(0)));
    }

    static String objectName(UUID object) {
        String name = object.toString();
        return "log/" + name.substring(0, 2) + "/" + name;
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
