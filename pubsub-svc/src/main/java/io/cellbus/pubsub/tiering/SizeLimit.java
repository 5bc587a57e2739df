package io.cellbus.pubsub.tiering;

import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.sqlclient.Row;
import java.util.HashMap;
import java.util.Map;

/** Works out where a topic's partitions must start for it to fit its maxBytes. The newest batch or block always stays. */
final class SizeLimit {
    private SizeLimit() {}

    /** By partition; one that may stay as it is can be left out. Blocks. */
    static Map<Integer, Long> startsWithin(BlockingSql sql, Resource<Topic> topic) {
        long maxBytes = topic.spec().getMaxBytes();
        Map<Integer, Long> starts = new HashMap<>();
        for (Row over : sql.query("""
                WITH piece AS (
                    SELECT part, end_offset, last_millis, bytes, id FROM pubsub.partition JOIN pubsub.segment USING (topic, part)
                    WHERE topic = $1 AND end_offset > start_offset
                    UNION ALL
                    SELECT part, end_offset, time_millis, size, NULL FROM pubsub.partition JOIN pubsub.batch USING (topic, part)
                    WHERE topic = $1 AND end_offset > greatest(start_offset, tiered_offset)
                ), counted AS (
                    SELECT *, (sum(bytes) OVER (ORDER BY last_millis DESC, end_offset DESC, part) - bytes)::bigint AS newer FROM piece
                )
                SELECT DISTINCT ON (part) part, end_offset, newer, id FROM counted
                WHERE newer + bytes > $2 AND (newer > 0 OR id IS NOT NULL) ORDER BY part, end_offset DESC
                """, topic.id(), maxBytes)) {
            long newer = over.getLong(2);
            Long segment = over.getLong(3);
            long start = segment == null || newer >= maxBytes
                    ? over.getLong(1)
                    : SegmentTable.load(sql, segment)
                            .map(loaded -> startWithin(loaded, newer, maxBytes))
                            .orElse(0L);
            starts.put(over.getInteger(0), start);
        }
        starts.keySet().removeIf(partition -> partition >= topic.spec().getPartitions());
        return starts;
    }

    private static long startWithin(Segment segment, long newerBytes, long maxBytes) {
        long bytes = newerBytes;
        for (Extent extent : segment.extents().reversed()) {
            if (bytes > 0 && bytes + extent.place().size() > maxBytes) {
                return extent.endOffset();
            }
            bytes += extent.place().size();
        }
        return segment.firstOffset();
    }
}
