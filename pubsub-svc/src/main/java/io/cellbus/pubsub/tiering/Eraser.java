package io.cellbus.pubsub.tiering;

import io.cellbus.api.batch.RecordReader;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.io.IOException;
import java.util.List;

/**
 * Carries erasures through their states. Each waits for the hot tier to be truncated, removes its messages from the
 * segments, moves the neighbours out of shared objects, and waits for the collector.
 */
record Eraser(BlockingSql sql, SegmentTable segments, Rewriter rewriter, ObjectStore store, TierSettings settings)
        implements Worker {

    private static final int SEGMENTS_AT_ONCE = 64;

    /** Of the erasure table, as {@code e}. */
    private static final String READY = "e.retry_at <= now() AND e.needs_flush <= (SELECT flushed FROM pubsub.hot)";

    private interface Work {
        void run(Shard shard, Row found) throws IOException;
    }

    @Override
    public boolean step() {
        if (!sql.one(
                        "SELECT pubsub.advance_erasures($1, $2)",
                        sql.sessionId(),
                        settings.pinTime().toMillis())
                .getBoolean(0)) {
            return false;
        }
        boolean dropped = sql.one("""
                SELECT pubsub.drop_segments(ARRAY(SELECT s.id FROM pubsub.erasure e JOIN pubsub.segment s USING (topic)
                                                  WHERE e.state = 1 AND e.scope = 3 LIMIT 1000)) > 0
                """).getBoolean(0);
        // The range that is furthest behind goes first, so that those of one partition meet and share their reads.
        boolean removed = attempt(this::remove, ", g.next_offset" + """
                 FROM pubsub.erasure e JOIN pubsub.erasure_range g ON g.erasure = e.id
                JOIN pubsub.partition p ON p.topic = g.topic AND p.part = g.part JOIN pubsub.resource r ON r.id = p.topic
                WHERE e.state = 1 AND g.next_offset < g.end_offset AND %s ORDER BY g.next_offset LIMIT 1
                """);
        boolean separated = attempt(this::separate, ", s.first_offset" + """
                 FROM pubsub.erasure e, LATERAL (SELECT * FROM pubsub.neighbours(e) LIMIT 1) s
                JOIN pubsub.partition p USING (topic, part) JOIN pubsub.resource r ON r.id = p.topic
                WHERE e.state = 2 AND %s LIMIT 1
                """);
        return dropped || removed || separated;
    }

    /** Does the work on what the query finds, if anything. A failure delays only that erasure. */
    private boolean attempt(Work work, String query) {
        List<Row> found = sql.query("SELECT e.id AS erasure, " + Shard.COLUMNS + query.formatted(READY));
        for (Row row : found) {
            try {
                work.run(Shard.of(row), row);
            } catch (IOException | RuntimeException e) {
                sql.query(
                        "UPDATE pubsub.erasure SET last_error = $2, retry_at = pubsub.after($3) WHERE id = $1",
                        row.getLong("erasure"),
                        Upkeep.report("An erasure", e),
                        settings.retryMillis());
            }
        }
        return !found.isEmpty();
    }

    /** Takes every erasure that has come this far through one segment. */
    private void remove(Shard shard, Row found) throws IOException {
        // A rewrite that was under way when the start moved may have left a segment before it.
        sql.query("SELECT pubsub.trim($1, $2, $3)", shard.topic().id(), shard.partition(), shard.startOffset());
        List<SegmentRow> next = segments.from(shard, found.getLong("next_offset"), 1);
        long end = next.isEmpty() ? Long.MAX_VALUE : next.getFirst().endOffset();
        List<Row> ranges = sql.query(
                """
                SELECT e.id, e.key_digest, g.end_offset, g.copies_from
                FROM pubsub.erasure e JOIN pubsub.erasure_range g ON g.erasure = e.id
                WHERE g.topic = $1 AND g.part = $2 AND g.next_offset < least(g.end_offset, $3) AND g.next_offset >= $4
                  AND (e.scope = 1 OR g.end_offset <= $5) AND
                """ + READY,
                shard.topic().id(),
                shard.partition(),
                end,
                found.getLong("next_offset"),
                shard.startOffset());
        Long[] erasures = ranges.stream().map(range -> range.getLong("id")).toArray(Long[]::new);
        ErasedKeys filter = new ErasedKeys(sql, shard.topic().name(), ranges);
        if (!next.isEmpty() && mustChange(shard, next.getFirst(), filter)) {
            sql.query(
                    "UPDATE pubsub.erasure SET next_pass = 1 WHERE id = ANY ($1)",
                    Tuple.tuple().addArrayOfLong(erasures));
            if (!rewriter.rewrite(shard, next, segment -> filter)) {
                return;
            }
        }
        sql.query(
                "UPDATE pubsub.erasure_range SET next_offset = $4 WHERE erasure = ANY ($1) AND topic = $2 AND part = $3",
                erasures,
                shard.topic().id(),
                shard.partition(),
                end);
    }

    private boolean mustChange(Shard shard, SegmentRow row, ErasedKeys filter) {
        List<Extent> extents =
                SegmentTable.load(sql, row.id()).map(Segment::extents).orElse(List.of());
        boolean[] changes = {!extents.isEmpty() && extents.getFirst().firstOffset() < shard.startOffset()};
        if (!filter.isEmpty() && !changes[0]) {
            shard.readerOf(store).read(extents, batch -> {
                for (RecordReader record = batch.batch().reader(); !changes[0] && record.next(); ) {
                    changes[0] = !filter.keeps(record, batch.firstOffset() + record.offsetDelta());
                }
            });
        }
        return changes[0];
    }

    private void separate(Shard shard, Row found) throws IOException {
        List<SegmentRow> run = Merging.leading(
                segments.from(shard, found.getLong("first_offset"), SEGMENTS_AT_ONCE),
                segment -> segment.sharing() != SegmentRow.Sharing.NOTHING);
        if (!run.isEmpty()) {
            rewriter.rewrite(shard, run);
        }
    }
}
