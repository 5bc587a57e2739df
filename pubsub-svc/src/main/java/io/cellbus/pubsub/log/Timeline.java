package io.cellbus.pubsub.log;

import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Turns times into offsets and back. A segment's index narrows the search to one block. For the session's context. */
record Timeline(Session session, BatchLoader loader) {
    Future<List<Long>> offsetsAt(List<LeaseKey> partitions, long millis) {
        return perPartition(
                "SELECT at.* FROM unnest($1::bigint[], $2::integer[]) AS _(t, p), pubsub.offset_at(t, p, $3) at",
                LogTables.columnsOf(partitions).parameters().addLong(millis),
                (index, row) -> row.getLong(1) == null
                        ? Future.succeededFuture(row.getLong(0))
                        : searchSegment(partitions.get(index), row, millis));
    }

    private Future<Long> searchSegment(LeaseKey partition, Row found, long millis) {
        long first = found.getLong(1);
        Extent extent =
                Segment.decode(
                                first,
                                first,
                                found.getShort(2),
                                found.getBuffer(3).getBytes())
                        .extents()
                        .stream()
                        .filter(candidate -> candidate.lastMillis() >= millis)
                        .findFirst()
                        .orElseThrow();
        long from = Math.max(found.getLong(0), extent.firstOffset());
        if (extent.firstMillis() >= millis || from >= extent.endOffset()) {
            return Future.succeededFuture(from);
        }
        return loader.load(partition, from, Segment.BLOCK_BYTES).map(batches -> {
            long before = from;
            for (LogBatch batch : batches) {
                if (!batch.isEmpty() && batch.timeMillis() >= millis) {
                    break;
                }
                before = batch.endOffset();
            }
            return before;
        });
    }

    Future<List<Long>> timesAt(List<LeaseKey> partitions, List<Long> offsets) {
        return perPartition(
                """
                SELECT coalesce(millis, 9223372036854775807), exact
                FROM unnest($1::bigint[], $2::integer[], $3::bigint[]) AS _(t, p, o), pubsub.time_at(t, p, o)
                """,
                LogTables.columnsOf(partitions).parameters().addArrayOfLong(offsets.toArray(Long[]::new)),
                (index, row) -> row.getBoolean(1)
                        ? Future.succeededFuture(row.getLong(0))
                        // A status must still answer while the object store is down.
                        : timeFrom(partitions.get(index), offsets.get(index)).otherwise(row.getLong(0)));
    }

    private Future<Long> timeFrom(LeaseKey partition, long offset) {
        return loader.load(partition, offset, 1).compose(batches -> {
            if (batches.isEmpty()) {
                return Future.succeededFuture(Long.MAX_VALUE);
            }
            LogBatch last = batches.getLast();
            return last.isEmpty() ? timeFrom(partition, last.endOffset()) : Future.succeededFuture(last.timeMillis());
        });
    }

    private Future<List<Long>> perPartition(
            String sql, Tuple parameters, BiFunction<Integer, Row, Future<Long>> answer) {
        return session.query(sql, parameters).compose(rows -> {
            List<Future<Long>> answers = new ArrayList<>();
            rows.forEach(row -> answers.add(answer.apply(answers.size(), row)));
            return Futures.all(answers);
        });
    }
}
