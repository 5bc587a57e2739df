package io.cellbus.pubsub.tiering;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.fluxdb.sql.Database;
import io.cellbus.platform.worker.BlockingSql;
import io.cellbus.pubsub.segment.ObjectId;
import io.cellbus.pubsub.segment.Pack;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.core.buffer.Buffer;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Tuple;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Segments in the database, and the registration of their objects. Blocks. */
record SegmentTable(BlockingSql sql, ObjectStore store) {

    private static final String ADD =
            "pubsub.add_segments($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)";

    /** Objects on their way into segments. Those that no commit has taken are left to the collector. */
    final class Uploads implements AutoCloseable {
        private final List<UUID> objects = new ArrayList<>();

        /** The name is registered first, so that a crash leaves no object that nobody knows of. */
        void upload(Pack pack) throws IOException {
            if (pack.size() > 0) {
                ObjectId object = pack.object();
                objects.add(object.uuid());
                sql.query(
                        "INSERT INTO pubsub.loose_object (object, cold, holder) SELECT $1, $2, $3 WHERE pubsub.commit_durably()",
                        object.uuid(),
                        object.cold(),
                        sql.sessionId());
                pack.upload(store);
            }
        }

        /** Makes the segments take over from hot rows. The columns are those of the function offloaded. */
        void commitOffload(List<NewSegment> added, UnaryOperator<Tuple> withColumns) {
            sql.query(
                    "SELECT " + ADD + ", pubsub.offloaded($19, $20, $21, $22, $23, $24, $25)",
                    withColumns.apply(parameters(added, false)));
            objects.clear();
        }

        /** Returns false if retention or a deletion took one of the old segments first. */
        boolean commitReplacement(Shard shard, List<SegmentRow> old, List<NewSegment> added, boolean cold) {
            boolean removes =
                    added.stream().mapToLong(made -> made.segment().messages()).sum()
                            < old.stream().mapToLong(SegmentRow::messages).sum();
            Tuple parameters = parameters(added, cold)
                    .addLong(shard.topic().id())
                    .addInteger(shard.partition())
                    .addArrayOfLong(old.stream().map(SegmentRow::id).toArray(Long[]::new))
                    .addLong(removes ? old.getLast().endOffset() : 0);
            try {
                sql.query("SELECT pubsub.replacing($19, $20, $21, $22), " + ADD, parameters);
            } catch (PgException e) {
                if (Database.isConflict(e)) {
                    return false;
                }
                throw e;
            }
            objects.clear();
            return true;
        }

        @SuppressWarnings("EnumOrdinal")
        private Tuple parameters(List<NewSegment> added, boolean cold) {
            List<Map.Entry<Long, UUID>> uses = added.stream()
                    .flatMap(made ->
                            made.segment().objects().stream().map(object -> Map.entry(made.id(), object.uuid())))
                    .toList();
            Tuple leading =
                    Tuple.of(sql.sessionId(), Segment.FORMAT, cold).addArrayOfUUID(objects.toArray(UUID[]::new));
            Tuple segments = new Columns<>(leading, added)
                    .longs(NewSegment::id)
                    .longs(made -> made.shard().topic().parent())
                    .longs(made -> made.shard().topic().id())
                    .ints(made -> made.shard().partition())
                    .longs(made -> made.segment().firstOffset())
                    .longs(made -> made.segment().endOffset())
                    .longs(NewSegment::firstMillis)
                    .longs(NewSegment::lastMillis)
                    .longs(made -> made.segment().bytes())
                    .longs(made -> (long) made.segment().messages())
                    .ints(made -> made.sharing().ordinal())
                    .bytes(made -> Buffer.buffer(made.segment().encodeIndex()))
                    .parameters();
            return new Columns<>(segments, uses)
                    .longs(Map.Entry::getKey)
                    .uuids(Map.Entry::getValue)
                    .parameters();
        }

        @Override
        public void close() {
            objects.forEach(object -> sql.query("SELECT pubsub.release_object($1)", object));
        }
    }

    Uploads begin() {
        return new Uploads();
    }

    /** In order, from the one that holds the offset. */
    List<SegmentRow> from(Shard shard, long offset, int most) {
        return where(shard, "end_offset > $3 ORDER BY end_offset LIMIT $4", offset, most);
    }

    /** In order, up to the one that ends at the offset. */
    List<SegmentRow> upTo(Shard shard, long offset, int most) {
        return where(shard, "end_offset <= $3 ORDER BY end_offset DESC LIMIT $4", offset, most)
                .reversed();
    }

    List<SegmentRow> warm(Shard shard, int most) {
        return where(shard, "end_offset > $3 AND NOT cold ORDER BY end_offset LIMIT $4", 0, most);
    }

    private List<SegmentRow> where(Shard shard, String condition, long offset, long most) {
        String select = "SELECT " + SegmentRow.COLUMNS + " FROM pubsub.segment s WHERE topic = $1 AND part = $2 AND ";
        return sql.query(select + condition, shard.topic().id(), shard.partition(), offset, most).stream()
                .map(SegmentRow::of)
                .toList();
    }

    /** Empty if it has been dropped. */
    static Optional<Segment> load(BlockingSql sql, long id) {
        return sql
                .query("SELECT first_offset, end_offset, format, index FROM pubsub.segment WHERE id = $1", id)
                .stream()
                .findAny()
                .map(row -> Segment.decode(
                        row.getLong(0),
                        row.getLong(1),
                        row.getShort(2),
                        row.getBuffer(3).getBytes()));
    }
}
