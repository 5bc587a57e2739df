package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.Producer;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;

/**
 * Starts a new epoch in a partition just leased, and rebuilds its sequencer: from the producers and ids that offloading
 * has kept, then from the hot rows.
 */
final class PartitionRecovery {
    private static final int PAGE_BYTES = 2 * Limits.MIB;
    private static final int ID_ROWS_PER_PAGE = 10_000;

    record Recovered(LeaseKey key, long epoch, Sequencer sequencer, long endOffset) {}

    private final Session session;
    private final LeaseKey key;
    private final IdWindow ids;
    private final long nowMillis;
    private final boolean copying;

    private PartitionRecovery(Session session, LeaseKey key, IdWindow ids, long nowMillis, boolean copying) {
        this.copying = copying;
        this.session = session;
        this.key = key;
        this.ids = ids;
        this.nowMillis = nowMillis;
    }

    static Future<Recovered> takeOver(Session session, LeaseKey key, IdWindow ids, long nowMillis) {
        return new PartitionRecovery(session, key, ids, nowMillis, false).run();
    }

    /** Reads the ids before an offset of any replica's partition, unless memory runs out. It writes nothing. */
    static Future<Void> copyIds(Session session, LeaseKey key, IdWindow ids, long endOffset, long nowMillis) {
        return new PartitionRecovery(session, key, ids, nowMillis, true)
                .rebuild(endOffset, 0, -1)
                .mapEmpty();
    }

    private Future<Recovered> run() {
        long epoch = RandomIds.next();
        return session.query(
                        "SELECT first, last_millis FROM pubsub.start_epoch($1, $2, $3, $4)",
                        Tuple.of(session.id(), key.resource(), key.part(), epoch))
                .map(rows -> rows.iterator().next())
                .compose(start -> rebuild(start.getLong(0), start.getLong(1), -1)
                        .map(sequencer -> new Recovered(key, epoch, sequencer, start.getLong(0))))
                .onFailure(failure -> ids.clear());
    }

    /** Begins again if rows are offloaded and truncated before it has read them. */
    private Future<Sequencer> rebuild(long endOffset, long lastMillis, long tieredLastTime) {
        ids.clear();
        Sequencer sequencer = new Sequencer(ids, endOffset, lastMillis);
        return session.query("""
                        SELECT tiered_offset, producers,
                               (SELECT coalesce(max(partitions), 0) FROM pubsub.cut WHERE topic = $1 AND part = $2),
                               closed
                        FROM pubsub.partition WHERE topic = $1 AND part = $2
                        """, Tuple.of(key.resource(), key.part())).compose(rows -> {
            if (rows.size() == 0) {
                throw Leases.deleted();
            }
            Row head = rows.iterator().next();
            long tiered = head.getLong(0);
            sequencer.restore(ProducerCheckpoint.decode(head.getBuffer(1).getBytes()));
            sequencer.seal(head.getInteger(2));
            sequencer.setClosed(head.getBoolean(3));
            return replayIds(sequencer, 0, Math.min(tiered, endOffset))
                    .compose(done -> replayHot(sequencer, tiered, endOffset))
                    .compose(whole -> whole || tiered == tieredLastTime
                            ? Future.succeededFuture(sequencer)
                            : rebuild(endOffset, lastMillis, tiered));
        });
    }

    private Future<Void> replayIds(Sequencer sequencer, long from, long tiered) {
        if (from >= tiered) {
            return Future.succeededFuture();
        }
        return session.query("""
                        SELECT first_offset, time_millis, ids FROM (
                            SELECT *, sum(octet_length(ids)) OVER (ORDER BY first_offset) - octet_length(ids) AS before
                            FROM pubsub.offloaded_ids
                            WHERE topic = $1 AND part = $2 AND first_offset >= $3 AND first_offset < $4
                            ORDER BY first_offset LIMIT $5::integer) page
                        WHERE before < $6::integer ORDER BY 1
                        """, Tuple.of(key.resource(), key.part(), from, tiered, ID_ROWS_PER_PAGE, PAGE_BYTES))
                .compose(rows -> {
                    long next = tiered;
                    for (Row row : rows) {
                        replay(sequencer, Producer.NONE, row);
                        next = row.getLong(0) + 1;
                    }
                    return replayIds(sequencer, next, tiered);
                });
    }

    /** Returns whether no row was missing. */
    private Future<Boolean> replayHot(Sequencer sequencer, long from, long endOffset) {
        if (from >= endOffset) {
            return Future.succeededFuture(true);
        }
        return session.query("""
                        SELECT end_offset - count, time_millis, ids, end_offset, producer, producer_epoch, sequence
                        FROM pubsub.read_hot($1, $2, $3, $4, false)
                        """, Tuple.of(key.resource(), key.part(), from, (long) PAGE_BYTES))
                .compose(rows -> {
                    boolean unbroken = rows.size() > 0;
                    long next = unbroken ? from : endOffset;
                    for (Row row : rows) {
                        Producer producer = new Producer(row.getLong(4), row.getInteger(5), row.getLong(6));
                        replay(sequencer, producer, row);
                        unbroken &= row.getLong(0) == next;
                        next = row.getLong(3);
                    }
                    boolean whole = unbroken;
                    return replayHot(sequencer, next, endOffset).map(rest -> whole && rest);
                });
    }

    private void replay(Sequencer sequencer, Producer producer, Row row) {
        Buffer stored = row.getBuffer(2);
        IdList batchIds = stored == null ? IdList.EMPTY : new IdList(stored.getBytes());
        if (copying && batchIds.size() > 0) {
            ids.requireRoomFor(batchIds.size());
        }
        sequencer.replay(producer, batchIds, row.getLong(0), row.getLong(1), nowMillis);
    }
}
