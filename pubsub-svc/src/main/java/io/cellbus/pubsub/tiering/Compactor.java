package io.cellbus.pubsub.tiering;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.KeyTable;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * Removes replaced messages and old tombstones from a partition's segments, below its oldest hold. A tombstone goes
 * in a later pass than the values that it deleted. Blocks.
 */
record Compactor(
        BlockingSql sql,
        SegmentTable segments,
        Rewriter rewriter,
        ObjectStore store,
        TopicHolds holds,
        TierSettings settings,
        InstantSource clock) {

    /** A pass starts once the new bytes are this share of the compacted ones, which bounds the cost of a byte. */
    private static final int CLEAN_BYTES_PER_NEW_BYTE = 4;

    private static final long MAX_WAIT_MILLIS = Duration.ofHours(6).toMillis();

    /** A pass that no new bytes call for waits this many times as long as the last one took. */
    private static final int REST_PER_WORK = 50;

    /** Returns when to look again if nothing is published. */
    long compactIfDue(Shard shard, Row partition) throws IOException {
        Row sizes = sql.one("""
                SELECT coalesce(sum(bytes) FILTER (WHERE end_offset <= $3), 0)::bigint,
                       sum(bytes) FILTER (WHERE end_offset > $3)::bigint, min(last_millis) FILTER (WHERE end_offset > $3)
                FROM pubsub.segment WHERE topic = $1 AND part = $2
                """, shard.topic().id(), shard.partition(), partition.getLong("compacted_offset"));
        long dueMillis = partition.getLong("compact_millis");
        if (sizes.getLong(1) != null) {
            boolean enough = sizes.getLong(1) * CLEAN_BYTES_PER_NEW_BYTE >= sizes.getLong(0);
            dueMillis = Math.min(dueMillis, enough ? 0 : sizes.getLong(2) + MAX_WAIT_MILLIS);
        }
        return dueMillis > clock.millis() ? dueMillis : compact(shard, partition.getLong("tiered_millis"));
    }

    private long compact(Shard shard, long lastPublishMillis) throws IOException {
        long began = clock.millis();
        List<SegmentRow> rows = segments.from(shard, 0, Integer.MAX_VALUE);
        List<Segment> loaded = new ArrayList<>();
        List<KeyTable> tables = new ArrayList<>();
        for (SegmentRow row : rows) {
            Optional<Segment> segment = SegmentTable.load(sql, row.id());
            if (segment.isEmpty()) {
                return began;
            }
            KeyTable keys = segment.get().keys();
            if (keys == null) {
                // This fails with the damage that kept it from having one, until that is repaired.
                rewriter.rewrite(shard, List.of(row));
                return began;
            }
            loaded.add(segment.get());
            tables.add(keys);
        }
        long floor = sql.onSession(() -> holds.floors(shard.topic())).get(shard.partition());
        List<Garbage.Marks> marks = Garbage.find(
                tables, rows.stream().mapToLong(SegmentRow::messages).sum(), shard.readerOf(store));

        Map<SegmentRow, BitSet> dropped = new HashMap<>();
        long tombstoneMillis = Long.MAX_VALUE;
        boolean held = false;
        for (int i = 0; i < rows.size(); i++) {
            Segment segment = loaded.get(i);
            BitSet tombstones = marks.get(i).tombstones();
            int old = shard.retentionMillis() == 0
                    ? 0
                    : segment.messagesWhile(extent -> extent.lastMillis() + shard.retentionMillis() <= began);
            if (shard.retentionMillis() > 0 && tombstones.length() > old) {
                Extent next = segment.extentOf(tombstones.nextSetBit(old));
                tombstoneMillis = Math.min(tombstoneMillis, next.lastMillis() + shard.retentionMillis());
            }
            int free = segment.messagesWhile(extent -> extent.endOffset() <= floor);
            BitSet expired = tombstones.get(0, old);
            // A subscription that begins during this pass may still read the value, so the next pass must see its hold.
            if (expired.get(0, free).intersects(marks.get(i).covering())) {
                tombstoneMillis = began;
                expired.andNot(marks.get(i).covering());
            }
            BitSet garbage = marks.get(i).replaced();
            garbage.or(expired);
            held |= garbage.length() > free;
            dropped.put(rows.get(i), garbage.get(0, free));
        }
        if (!drop(shard, rows, dropped)) {
            return began;
        }

        if (held) {
            holds.loosen(shard.topic());
        }
        long now = clock.millis();
        long heldMillis = held ? now + Math.min((now - lastPublishMillis) / 4, MAX_WAIT_MILLIS) : Long.MAX_VALUE;
        long restedMillis = now + Math.max(settings.interval().toMillis(), REST_PER_WORK * (now - began));
        long nextMillis = Math.max(restedMillis, Math.min(heldMillis, tombstoneMillis));
        sql.query(
                "UPDATE pubsub.partition SET compacted_offset = $3, compact_millis = $4 WHERE topic = $1 AND part = $2",
                shard.topic().id(),
                shard.partition(),
                rows.isEmpty() ? 0 : rows.getLast().endOffset(),
                nextMillis);
        return nextMillis;
    }

    private boolean drop(Shard shard, List<SegmentRow> rows, Map<SegmentRow, BitSet> dropped) throws IOException {
        Function<SegmentRow, BitSet> droppedFrom = row -> Objects.requireNonNull(dropped.get(row));
        for (List<SegmentRow> run :
                Merging.runsToCompact(rows, row -> droppedFrom.apply(row).cardinality())) {
            boolean replaced = rewriter.rewrite(shard, run, row -> {
                BitSet ordinals = droppedFrom.apply(row);
                int[] next = {0};
                return ordinals.isEmpty() ? null : (record, offset) -> !ordinals.get(next[0]++);
            });
            if (!replaced) {
                return false;
            }
        }
        return true;
    }
}
