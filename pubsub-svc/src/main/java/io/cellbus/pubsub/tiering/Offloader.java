package io.cellbus.pubsub.tiering;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Empties the hot tier. It turns new rows to the other slot, makes segments of those in the closed one, and truncates
 * it. Large batches that are already in objects stay there; the rest are packed into new ones.
 */
final class Offloader implements Worker {
    /** Bytes in objects cost the database little, but a key lookup must still read through them. */
    private static final int OBJECT_BYTES_PER_HOT_BYTE = 4;

    private final BlockingSql sql;
    private final SegmentTable segments;
    private final ObjectStore store;
    private final TierSettings settings;
    private final InstantSource clock;
    private long lastSeenTableBytes;

    Offloader(BlockingSql sql, SegmentTable segments, ObjectStore store, TierSettings settings, InstantSource clock) {
        this.sql = sql;
        this.segments = segments;
        this.store = store;
        this.settings = settings;
        this.clock = clock;
    }

    @Override
    public boolean step() throws IOException {
        Row hot = sql.one("""
                SELECT closed IS NOT NULL, pubsub.hot_bytes(), (SELECT time_millis FROM pubsub.batch LIMIT 1),
                       EXISTS (SELECT FROM pubsub.erasure WHERE state < 3 AND needs_flush > flushed AND needs_flush <= now())
                FROM pubsub.hot
                """);
        if (!hot.getBoolean(0)) {
            if (!hot.getBoolean(3) && !isDue(hot.getLong(1), hot.getLong(2))) {
                return false;
            }
            sql.query("SELECT pubsub.close_slot($1)", sql.sessionId());
        }
        offloadClosedSlot();
        sql.query("SELECT pubsub.truncate_slot($1)", sql.sessionId());
        return false;
    }

    private boolean isDue(long tableBytes, @Nullable Long oldestMillis) {
        boolean grew = tableBytes != lastSeenTableBytes;
        lastSeenTableBytes = tableBytes;
        return oldestMillis != null
                && (tableBytes >= settings.hotBytes()
                        || clock.millis() - oldestMillis >= settings.hotTime().toMillis()
                        || (grew && bytesInObjects() >= OBJECT_BYTES_PER_HOT_BYTE * settings.hotBytes()));
    }

    private long bytesInObjects() {
        return sql.one("SELECT coalesce(sum(size), 0) FROM pubsub.batch WHERE object IS NOT NULL")
                .getLong(0);
    }

    private void offloadClosedSlot() throws IOException {
        List<Row> partitions = sql.query("SELECT " + Shard.COLUMNS + """
                , p.tiered_offset, b.end_offset
                FROM (SELECT topic, part, max(end_offset) AS end_offset FROM pubsub.batch
                      WHERE slot = (SELECT 1 - slot FROM pubsub.hot) GROUP BY 1, 2) b
                JOIN pubsub.partition p USING (topic, part) JOIN pubsub.resource r ON r.id = topic
                WHERE b.end_offset > p.tiered_offset ORDER BY r.parent, topic, part
                """);
        Shipment shipment = new Shipment(sql, segments, store, clock);
        for (Row row : partitions) {
            shipment.add(Shard.of(row), row.getLong("tiered_offset"), row.getLong("end_offset"));
        }
        shipment.send();
    }
}
