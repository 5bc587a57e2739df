package io.cellbus.pubsub.tiering;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import io.cellbus.api.v1.Erasure;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Failures;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts erasures and tells of them; {@link Eraser} does the work. For the session's context only. */
public record Erasures(Session session, StoredLog stored) {
    private static final String COLUMNS = "id, topic_name, scope, state, created, since, last_error";

    /** The key itself may be what has to go, so only this is kept, and only until the messages are removed. */
    static HashCode digest(byte[] array, int start, int length) {
        return Hashing.sha256().hashBytes(array, start, length);
    }

    public Future<Erasure> eraseKey(Resource<Topic> topic, ByteString key) {
        return start(
                topic,
                """
                INSERT INTO pubsub.erasure_range
                SELECT $1, topic, part, 0, pubsub.end_offset(topic, part)
                FROM (SELECT * FROM pubsub.partition WHERE topic = $3 UNION ALL SELECT * FROM pubsub.derived_partitions($3)) p
                """,
                Erasure.Scope.KEY,
                Buffer.buffer(digest(key.toByteArray(), 0, key.size()).asBytes()));
    }

    /** The offset is at most the partition's end. The messages cannot be read once this succeeds. */
    public Future<Erasure> eraseBefore(Resource<Topic> topic, int partition, long offset) {
        return start(topic, """
                INSERT INTO pubsub.erasure_range SELECT $1, $3, $7, $8::bigint - 1, $8 FROM pubsub.trim($3, $7, $8)
                """, Erasure.Scope.OFFSETS, null, partition, offset)
                .compose(erasure -> Failures.afterSaving(stored.forgetRemoved()).map(erasure));
    }

    private Future<Erasure> start(
            Resource<Topic> topic, String addRanges, Erasure.Scope scope, @Nullable Buffer digest, Object... more) {
        Tuple parameters = Tuple.tuple()
                .addLong(RandomIds.next())
                .addLong(topic.parent())
                .addLong(topic.id())
                .addString(topic.name())
                .addShort((short) scope.getNumber())
                .addBuffer(digest);
        Arrays.stream(more).forEach(parameters::addValue);
        String insert = """
                WITH ranges AS (%s)
                INSERT INTO pubsub.erasure (id, workspace, topic, topic_name, scope, key_digest)
                SELECT $1::bigint, $2::bigint, $3::bigint, $4::text, $5::smallint, $6::bytea WHERE pubsub.commit_durably()
                RETURNING %s
                """.formatted(addRanges, COLUMNS);
        return Failures.afterSaving(session.query(insert, parameters))
                .map(rows -> describe(topic.workspace(), rows.iterator().next()));
    }

    public Future<Optional<Erasure>> find(Resource<Workspace> workspace, String name) {
        return select(workspace, "id = $2", Tuple.of(workspace.id(), idOf(name)))
                .map(found -> found.stream().findAny());
    }

    /** Newest first, from after the named one or else from the start. */
    public Future<List<Erasure>> list(Resource<Workspace> workspace, String after, long limit) {
        return select(workspace, """
                ($2::bigint = 0 OR (created, id) < (SELECT created, id FROM pubsub.erasure WHERE id = $2 AND workspace = $1))
                ORDER BY created DESC, id DESC LIMIT $3
                """, Tuple.of(workspace.id(), after.isEmpty() ? 0 : idOf(after), limit));
    }

    private Future<List<Erasure>> select(Resource<Workspace> workspace, String condition, Tuple parameters) {
        return session.query(
                        "SELECT " + COLUMNS + " FROM pubsub.erasure WHERE workspace = $1 AND " + condition, parameters)
                .map(rows -> Lists.transform(Lists.newArrayList(rows), row -> describe(workspace.name(), row)));
    }

    private static long idOf(String name) {
        return Objects.requireNonNullElse(Longs.tryParse(name, Character.MAX_RADIX), -1L);
    }

    private static Erasure describe(String workspace, Row row) {
        Erasure.Builder erasure = Erasure.newBuilder()
                .setWorkspace(workspace)
                .setName(Long.toString(row.getLong(0), Character.MAX_RADIX))
                .setTopic(row.getString(1))
                .setScopeValue(row.getShort(2))
                .setStateValue(row.getShort(3))
                .setCreateTime(timestamp(row.getOffsetDateTime(4)))
                .setLastError(Objects.requireNonNullElse(row.getString(6), ""));
        if (erasure.getState() == Erasure.State.DONE) {
            erasure.setFinishTime(timestamp(row.getOffsetDateTime(5)));
        }
        return erasure.build();
    }

    private static Timestamp timestamp(OffsetDateTime time) {
        return Timestamps.fromMillis(time.toInstant().toEpochMilli());
    }
}
