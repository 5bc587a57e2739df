package io.cellbus.pubsub.tiering;

import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Durations;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves the start of partitions past what is too old or too much. A topic is looked at only when it can be due. */
record Retention(BlockingSql sql, StoredLog stored, TopicHolds holds, TierSettings settings, InstantSource clock)
        implements Worker {

    private static final long TOPICS_AT_ONCE = 100;

    /** A message may outlive its retention by this share of it. */
    private static final int CHECKS_PER_RETENTION = 100;

    private static final long MAX_HELD_WAIT_MILLIS = Duration.ofMinutes(15).toMillis();

    @Override
    public boolean step() {
        List<Row> due = sql.query("SELECT " + Topics.COLUMNS + """
                , t.check_at, t.held_millis, now() AS began FROM pubsub.retention t JOIN pubsub.resource r ON r.id = t.topic
                WHERE t.topic IN (
                    (SELECT topic FROM pubsub.retention WHERE check_at <= now() ORDER BY check_at LIMIT $1)
                    UNION ALL
                    SELECT topic FROM pubsub.hot_topics() hot JOIN pubsub.retention sized ON topic = hot
                    WHERE EXISTS (SELECT FROM pubsub.retention WHERE seen_ends IS NOT NULL) AND seen_ends IS NOT NULL
                      AND seen_ends <> (SELECT sum(pubsub.end_offset(topic, part)) FROM pubsub.partition WHERE topic = sized.topic))
                """, TOPICS_AT_ONCE);
        due.forEach(row -> new Check(row).run());
        return due.stream()
                .anyMatch(row -> row.getOffsetDateTime("check_at") != null
                        && row.getOffsetDateTime("check_at").isBefore(row.getOffsetDateTime("began")));
    }

    private final class Check {
        final Row due;
        final Resource<Topic> topic;
        final List<LeaseKey> partitions;
        final long now = clock.millis();

        /** 0 if age removes nothing. */
        final long retentionMillis;

        Check(Row due) {
            this.due = due;
            this.topic = Topics.of(due);
            this.partitions = Logs.keys(topic);
            this.retentionMillis = topic.spec().getCompacted()
                    ? 0
                    : Durations.millis(topic.spec().getRetention());
        }

        void run() {
            Long seenEnds = topic.spec().getMaxBytes() == 0 ? null : sumOfEnds();
            long heldMillis = 0;
            long nextMillis;
            String error = null;
            try {
                List<Long> starts = sql.onSession(() -> stored.startOffsets(partitions));
                List<Long> wanted = wantedStarts(starts);
                List<Long> reached = wanted.equals(starts) ? starts : trim(starts, wanted);
                if (reached.equals(wanted)) {
                    nextMillis = nextExpiry(reached);
                } else {
                    holds.loosen(topic);
                    // The longer a hold stands still, the less often it is looked at.
                    heldMillis =
                            reached.equals(starts) && due.getLong("held_millis") > 0 ? due.getLong("held_millis") : now;
                    nextMillis = now + Math.clamp((now - heldMillis) / 4, 0, MAX_HELD_WAIT_MILLIS);
                }
            } catch (RuntimeException e) {
                error = Upkeep.report("Retention of " + topic.name(), e);
                nextMillis = now + settings.retryMillis();
            }
            // Whoever changed check_at meanwhile wants another look.
            sql.query(
                    """
                    UPDATE pubsub.retention SET seen_ends = $2, held_millis = $3, last_error = $4,
                        check_at = CASE WHEN check_at IS NOT DISTINCT FROM $5 THEN pubsub.after($6) ELSE check_at END
                    WHERE topic = $1
                    """,
                    topic.id(),
                    seenEnds,
                    heldMillis,
                    error,
                    due.getOffsetDateTime("check_at"),
                    Upkeep.waitUntil(
                            Math.max(nextMillis, now + settings.interval().toMillis()), clock));
        }

        private @Nullable Long sumOfEnds() {
            return sql.one(
                            "SELECT sum(pubsub.end_offset(topic, part))::bigint FROM pubsub.partition WHERE topic = $1",
                            topic.id())
                    .getLong(0);
        }

        private List<Long> wantedStarts(List<Long> starts) {
            List<Long> wanted = new ArrayList<>(starts);
            if (retentionMillis > 0) {
                List<Long> young = sql.onSession(() -> stored.offsetsAt(partitions, now - retentionMillis));
                if (!young.equals(starts)
                        && sql.onSession(() -> holds.keeperOfDeadLetters(topic)).isEmpty()) {
                    for (int part = 0; part < wanted.size(); part++) {
                        wanted.set(part, Math.max(wanted.get(part), young.get(part)));
                    }
                }
            }
            if (topic.spec().getMaxBytes() > 0) {
                SizeLimit.startsWithin(sql, topic)
                        .forEach((part, start) -> wanted.set(part, Math.max(wanted.get(part), start)));
            }
            return wanted;
        }

        /** Returns the starts afterwards. Nothing moves if a cursor may have been placed since the holds were read. */
        private List<Long> trim(List<Long> starts, List<Long> wanted) {
            List<Long> floors = sql.onSession(() -> holds.floors(topic));
            Long[] allowed = new Long[starts.size()];
            Arrays.setAll(allowed, part -> Math.max(starts.get(part), Math.min(wanted.get(part), floors.get(part))));
            if (List.of(allowed).equals(starts)) {
                return starts;
            }
            boolean moved = sql.one(
                            "SELECT pubsub.expire($1, $2, $3, $4, $5)",
                            sql.sessionId(),
                            topic.id(),
                            topic.version(),
                            topic.spec().getHardLimit() ? null : due.getOffsetDateTime("began"),
                            allowed)
                    .getBoolean(0);
            return moved ? List.of(allowed) : starts;
        }

        private long nextExpiry(List<Long> starts) {
            if (retentionMillis == 0) {
                return Long.MAX_VALUE;
            }
            long oldest = Math.min(now, Collections.min(sql.onSession(() -> stored.timesAt(partitions, starts))));
            return Math.max(oldest + retentionMillis + 1, now + retentionMillis / CHECKS_PER_RETENTION);
        }
    }
}
