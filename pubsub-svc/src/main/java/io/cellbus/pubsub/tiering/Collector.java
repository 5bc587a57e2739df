package io.cellbus.pubsub.tiering;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.platform.worker.Worker;
import io.cellbus.pubsub.segment.ObjectId;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Gatherers;

/** Deletes the objects that nothing uses, and the rows that nothing needs. Every step can be repeated. */
final class Collector implements Worker {
    private static final int OBJECTS_AT_ONCE = 1000;
    private static final int DELETES_AT_ONCE = 4;
    private static final long ID_ROWS_AT_ONCE = 10_000;

    private final BlockingSql sql;
    private final ObjectStore store;
    private final TierSettings settings;
    private final InstantSource clock;

    private long journalsPurgedMillis;
    private volatile long lastChangeMillis;

    Collector(BlockingSql sql, ObjectStore store, TierSettings settings, InstantSource clock) {
        this.sql = sql;
        this.store = store;
        this.settings = settings;
        this.clock = clock;
    }

    /** Any thread may call this. */
    void noteCatalogChange() {
        lastChangeMillis = clock.millis();
    }

    @Override
    public boolean step() {
        purgeJournals();
        return Boolean.logicalOr(purgeIds(), deleteObjects());
    }

    /** It looks once more after the last change, by when no write to a deleted resource is under way. */
    private void purgeJournals() {
        long now = clock.millis();
        long settle = settings.pinTime().toMillis();
        if (journalsPurgedMillis < lastChangeMillis + settle && now >= journalsPurgedMillis + settle) {
            sql.query(
                    "DELETE FROM pubsub.journal j WHERE NOT EXISTS (SELECT FROM pubsub.resource WHERE id = j.resource)");
            journalsPurgedMillis = now;
        }
    }

    private boolean purgeIds() {
        return sql.one("""
                WITH purged AS (
                    DELETE FROM pubsub.offloaded_ids WHERE (topic, part, first_offset) IN (
                        SELECT topic, part, first_offset FROM pubsub.offloaded_ids WHERE expires_millis < $1 LIMIT $2)
                    RETURNING 1)
                SELECT count(*) FROM purged
                """, clock.millis(), ID_ROWS_AT_ONCE).getLong(0) == ID_ROWS_AT_ONCE;
    }

    private boolean deleteObjects() {
        List<Row> loose = sql.query(
                "SELECT * FROM pubsub.collectable($1, $2, $3)",
                sql.sessionId(),
                settings.deletionGrace().toMillis(),
                OBJECTS_AT_ONCE);
        if (loose.isEmpty()) {
            return false;
        }
        List<Row> settled = loose.stream()
                .gather(Gatherers.mapConcurrent(DELETES_AT_ONCE, this::deleteUnlessUsed))
                .toList();
        sql.query(
                "DELETE FROM pubsub.loose_object USING unnest($1::uuid[], $2::timestamptz[]) AS _(o, s) WHERE object = o AND since = s",
                settled.stream().map(row -> row.getUUID(0)).toArray(UUID[]::new),
                settled.stream().map(row -> row.getOffsetDateTime(1)).toArray(OffsetDateTime[]::new));
        return loose.size() == OBJECTS_AT_ONCE;
    }

    private Row deleteUnlessUsed(Row loose) {
        try {
            if (!loose.getBoolean(3)) {
                store.delete(new ObjectId(loose.getUUID(0), loose.getBoolean(2)).name());
            }
            return loose;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
