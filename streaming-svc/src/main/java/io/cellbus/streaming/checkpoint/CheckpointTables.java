package io.cellbus.streaming.checkpoint;

import com.google.common.collect.Streams;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The checkpoints in the database. Any thread may call it. */
public final class CheckpointTables {
    private static final short FORMAT = 1;
    private static final int PIECES_PER_READ = 32;

    /** Larger writes have connections of their own, so that they hold up no small one. */
    private static final int LIGHT_BYTES = 256 * Limits.KIB;

    private static final int LIGHT_CONNECTIONS = 4;
    private static final int HEAVY_CONNECTIONS = 2;
    private static final long HEAVY_TIMEOUT_SECONDS = 300;

    private final Session session;
    private final Pool light;
    private final Pool heavy;

    /** To be made on the session's context. */
    public CheckpointTables(Session session) {
        this.session = session;
        this.light = session.newPool(LIGHT_CONNECTIONS);
        this.heavy = session.newPool(HEAVY_CONNECTIONS);
    }

    public CheckpointStore of(long resource) {
        return new Store(resource);
    }

    private final class Store implements CheckpointStore {
        private final long resource;

        Store(long resource) {
            this.resource = resource;
        }

        @Override
        public Future<Checkpoint> read() {
            String sql =
                    "SELECT format, data FROM streaming.checkpoint WHERE resource = $1 ORDER BY sequence DESC LIMIT 1";
            return Futures.on(session.context(), () -> session.query(sql, Tuple.of(resource)))
                    .map(rows -> rows.size() == 0
                            ? Checkpoint.getDefaultInstance()
                            : decode(rows.iterator().next()));
        }

        private static Checkpoint decode(Row row) {
            if (row.getShort(0) != FORMAT) {
                throw Reason.INTERNAL.because("A newer Cellbus wrote this checkpoint. Upgrade this replica.");
            }
            return Frames.decode(
                    Checkpoint.getDefaultInstance(),
                    Piece.unpack(Region.of(row.getBuffer(1).getBytes()))
                            .toByteString()
                            .toByteArray());
        }

        @Override
        public Future<List<Piece>> read(boolean output, long entry, int number) {
            String sql = """
                    SELECT entry, number, data FROM streaming.piece
                    WHERE resource = $1 AND output = $2 AND (entry, number) >= ($3, $4) ORDER BY 1, 2 LIMIT $5
                    """;
            return Futures.on(
                            session.context(),
                            () -> run(heavy, sql, Tuple.of(resource, output, entry, number, PIECES_PER_READ)))
                    .recover(failure -> Future.failedFuture(Failures.ofRead(failure)))
                    .map(rows -> Streams.stream(rows)
                            .map(row -> new Piece(
                                    output,
                                    row.getLong(0),
                                    row.getInteger(1),
                                    Region.of(row.getBuffer(2).getBytes())))
                            .toList());
        }

        @Override
        public Future<?> stage(List<Piece> pieces) {
            return write(
                    heavy,
                    "SELECT streaming.add_pieces($1, $2, 0, $3, $4, $5, $6)",
                    with(Tuple.of(session.id(), resource), pieces));
        }

        @Override
        public Future<?> dropAfter(long entry) {
            return write(light, "SELECT streaming.drop_staged($1, $2, $3)", Tuple.of(session.id(), resource, entry));
        }

        @Override
        public Future<?> commit(Commit commit) {
            Checkpoint before = commit.before();
            Checkpoint after = commit.after();
            long bytes = commit.pieces().stream()
                            .mapToLong(piece -> piece.data().length())
                            .sum()
                    + (before.getSnapshotEntry() == after.getSnapshotEntry() ? 0 : before.getSnapshotBytes());
            Tuple leading = Tuple.tuple()
                    .addLong(session.id())
                    .addLong(resource)
                    .addLong(commit.version())
                    .addLong(after.getSequence())
                    .addShort(FORMAT)
                    .addBuffer(Piece.pack(after.toByteString()).toBuffer())
                    .addLong(before.getSnapshotEntry())
                    .addLong(after.getSnapshotEntry())
                    .addLong(before.getOutputEntry() == after.getOutputEntry() ? 0 : before.getOutputEntry());
            return write(
                    bytes > LIGHT_BYTES ? heavy : light,
                    "SELECT streaming.commit_step($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
                    with(leading, commit.pieces()));
        }
    }

    private static Tuple with(Tuple leading, List<Piece> pieces) {
        return new Columns<>(
                        leading.addArrayOfBoolean(
                                pieces.stream().map(Piece::output).toArray(Boolean[]::new)),
                        pieces)
                .longs(Piece::entry)
                .ints(Piece::number)
                .bytes(piece -> piece.data().toBuffer())
                .parameters();
    }

    /** A write whose outcome is unknown may yet land, so the session ends, which fences it. */
    private Future<?> write(Pool pool, String sql, Tuple parameters) {
        return Futures.on(session.context(), () -> run(pool, sql, parameters).onFailure(session::end))
                .recover(failure -> Future.failedFuture(Failures.ofWrite(failure)))
                .compose(rows -> rows.iterator().next().getBoolean(0)
                        ? Future.succeededFuture()
                        : Future.failedFuture(new Superseded()));
    }

    private Future<RowSet<Row>> run(Pool pool, String sql, Tuple parameters) {
        return pool.preparedQuery(sql)
                .execute(parameters)
                .timeout(pool.equals(heavy) ? HEAVY_TIMEOUT_SECONDS : Session.QUERY_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
}
