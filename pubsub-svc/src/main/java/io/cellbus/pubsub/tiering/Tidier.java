package io.cellbus.pubsub.tiering;

import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;

/** Looks after partitions whose segments are due: it compacts them, merges small ones and moves old ones to the cold tier. */
record Tidier(
        BlockingSql sql,
        SegmentTable segments,
        Rewriter rewriter,
        Compactor compactor,
        TierSettings settings,
        InstantSource clock)
        implements Worker {

    private static final int SEGMENTS_AT_ONCE = 256;

    /** A cold segment spans at most this share of the retention. */
    private static final int SPANS_PER_RETENTION = 8;

    @Override
    public boolean step() {
        List<Row> due = sql.query("SELECT " + Shard.COLUMNS + """
                , p.rewrite_at, p.tiered_offset, p.tiered_millis, p.compacted_offset, p.compact_millis
                FROM pubsub.partition p JOIN pubsub.resource r ON r.id = p.topic
                WHERE p.rewrite_at <= now() ORDER BY p.rewrite_at LIMIT 1
                """);
        due.forEach(this::tidy);
        return !due.isEmpty();
    }

    private void tidy(Row partition) {
        Shard shard = Shard.of(partition);
        long nextMillis;
        String error = null;
        try {
            long compactMillis = shard.isCompacted() ? compactor.compactIfDue(shard, partition) : Long.MAX_VALUE;
            nextMillis = Math.min(compactMillis, merge(shard, partition.getLong("tiered_offset")));
        } catch (IOException | RuntimeException e) {
            error = Upkeep.report("Rewriting " + shard.topic().name(), e);
            nextMillis = clock.millis() + settings.retryMillis();
        }
        // Whoever changed rewrite_at meanwhile wants another look.
        sql.query(
                """
                UPDATE pubsub.partition
                SET last_error = $3, rewrite_at = CASE WHEN rewrite_at = $4 THEN pubsub.after($5) ELSE rewrite_at END
                WHERE topic = $1 AND part = $2
                """,
                shard.topic().id(),
                shard.partition(),
                error,
                partition.getOffsetDateTime("rewrite_at"),
                Upkeep.waitUntil(Math.max(nextMillis, clock.millis()), clock));
    }

    /** Does one merge, if one is due, and returns when the next may be. */
    private long merge(Shard shard, long tieredOffset) throws IOException {
        List<SegmentRow> warm = segments.warm(shard, SEGMENTS_AT_ONCE);
        if (warm.isEmpty()) {
            return Long.MAX_VALUE;
        }
        long coldAfter = settings.coldAfter().toMillis();
        long now = clock.millis();
        List<SegmentRow> run;
        if (warm.getFirst().firstMillis() + coldAfter <= now) {
            // Those that are half as old go along, or a slow partition's would each go alone.
            run = Merging.withSmallerBefore(
                    segments.upTo(shard, warm.getFirst().firstOffset(), Long.SIZE),
                    Merging.leading(warm, segment -> segment.firstMillis() + coldAfter / 2 <= now),
                    shard.isCompacted() || shard.retentionMillis() == 0
                            ? Long.MAX_VALUE
                            : shard.retentionMillis() / SPANS_PER_RETENTION);
        } else {
            run = warm.size() < Merging.MAX_SMALL_SEGMENTS
                    ? List.of()
                    : Merging.smallTail(segments.upTo(shard, tieredOffset, Merging.MAX_SMALL_SEGMENTS));
        }
        if (run.isEmpty()) {
            return warm.getFirst().firstMillis() + coldAfter;
        }
        rewriter.rewrite(shard, run);
        return now;
    }
}
