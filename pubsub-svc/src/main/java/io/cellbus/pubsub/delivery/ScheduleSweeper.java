package io.cellbus.pubsub.delivery;

import com.google.common.collect.Lists;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.cellbus.pubsub.schedule.Schedule;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes the schedule's runs once they are due and every subscription is done with them, which ends their hold. */
public final class ScheduleSweeper implements Worker {
    private static final int RUNS_AT_ONCE = 20_000;

    /** A sweep waits this many of the workers' rests. So does a run that is due, as replicas' clocks may differ. */
    private static final int RESTS = 10;

    private final BlockingSql sql;
    private final Schedule schedule;
    private final StoredCursors cursors;
    private final InstantSource clock;
    private final long waitMillis;
    private final Stalls stalls = new Stalls();
    private long nextSweepMillis;

    public ScheduleSweeper(BlockingSql sql, Session session, Journal journal, Duration rest, InstantSource clock) {
        this.sql = sql;
        this.schedule = new Schedule(session);
        this.cursors = new StoredCursors(session, journal);
        this.clock = clock;
        this.waitMillis = RESTS * rest.toMillis();
    }

    @Override
    public boolean step() {
        if (clock.millis() < nextSweepMillis) {
            return false;
        }
        // A cursor that is placed from now on parks nothing that is already due.
        long dueBefore = clock.millis() - waitMillis;
        Map<Long, List<Schedule.Head>> byTopic = sql.onSession(schedule::allHeads).stream()
                .collect(Collectors.groupingBy(head -> head.partition().resource()));
        boolean more = false;
        for (long deleted : deletedAmong(byTopic.keySet())) {
            for (Schedule.Head head : Objects.requireNonNull(byTopic.remove(deleted))) {
                more |= delete(head.partition(), Long.MAX_VALUE, Long.MAX_VALUE) == RUNS_AT_ONCE;
            }
        }
        byTopic.values().removeIf(heads -> heads.stream().allMatch(head -> head.earliestMillis() >= dueBefore));
        stalls.keepOnly(byTopic.keySet());
        for (Map.Entry<Long, List<Schedule.Head>> topic : byTopic.entrySet()) {
            if (stalls.allowsSweep(topic.getKey(), clock.millis())) {
                long deleted = sweep(topic.getValue(), dueBefore);
                stalls.swept(topic.getKey(), deleted > 0, clock.millis());
                more |= deleted >= RUNS_AT_ONCE;
            }
        }
        nextSweepMillis = more ? 0 : clock.millis() + waitMillis;
        return more;
    }

    private List<Long> deletedAmong(Set<Long> topics) {
        return topics.isEmpty()
                ? List.of()
                : Lists.transform(
                        sql.query(
                                "SELECT t FROM unnest($1::bigint[]) t WHERE NOT EXISTS (SELECT FROM pubsub.resource WHERE id = t)",
                                Tuple.tuple().addArrayOfLong(topics.toArray(Long[]::new))),
                        row -> row.getLong(0));
    }

    /** What a cursor has parked since it was last saved lies above its saved floor. Returns how many it deleted. */
    private long sweep(List<Schedule.Head> heads, long dueBefore) {
        int partitions = heads.getLast().partition().part() + 1;
        long[] floors = new long[partitions];
        long[] dues = new long[partitions];
        Arrays.fill(floors, Long.MAX_VALUE);
        Arrays.fill(dues, dueBefore);
        sql.onSession(() -> cursors.forEachOn(heads.getFirst().partition().resource(), partitions, found -> {
            for (int partition = 0; partition < partitions; partition++) {
                Progress progress = found.partitions().get(partition);
                floors[partition] = Math.min(floors[partition], progress.floor());
                dues[partition] = Math.min(dues[partition], progress.parking().nextDueMillis());
            }
        }));
        long deleted = 0;
        for (Schedule.Head head : heads) {
            int partition = head.partition().part();
            if (head.earliestMillis() < dues[partition] && head.lowestOffset() < floors[partition]) {
                deleted += delete(head.partition(), dues[partition], floors[partition]);
            }
        }
        return deleted;
    }

    private long delete(LeaseKey partition, long dueBefore, long endUpTo) {
        return sql.one("""
                WITH gone AS (
                    DELETE FROM pubsub.schedule WHERE topic = $2 AND part = $3 AND end_offset = ANY (ARRAY(
                        SELECT end_offset FROM pubsub.schedule
                        WHERE topic = $2 AND part = $3 AND due_millis < $4 AND end_offset <= $5
                          AND (SELECT pubsub.fence($1, '{}', '{}') = '{}')
                        ORDER BY due_millis LIMIT $6::integer))
                    RETURNING 1)
                SELECT count(*) FROM gone
                """, sql.sessionId(), partition.resource(), partition.part(), dueBefore, endUpTo, RUNS_AT_ONCE)
                .getLong(0);
    }
}
