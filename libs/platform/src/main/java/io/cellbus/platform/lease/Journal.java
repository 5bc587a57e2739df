package io.cellbus.platform.lease;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.cellbus.fluxdb.sql.Columns;
import io.cellbus.platform.Failures;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the state of leases durable, as a snapshot followed by changes. An idle journal commits at once; a busy one
 * takes all that changed during the last commit. For the session's context only.
 */
public final class Journal {
    private static final short FORMAT = 1;
    private static final int ROW_OVERHEAD_BYTES = 64;
    private static final int MIN_BYTES_BETWEEN_SNAPSHOTS = 32 * Limits.KIB;

    /** The state behind a {@link Book}. It is asked when a commit starts, so that changes merge until then. */
    public interface Keeper {
        /** All of the state; it covers the changes so far. */
        byte[] takeSnapshot();

        /** What changed since the last entry. */
        default byte[] takeChanges() {
            throw new IllegalStateException("This state is only ever saved whole.");
        }
    }

    /** What is stored for a lease: its last snapshot, if any, then the changes since. */
    public record History(LeaseKey key, List<byte[]> entries, long firstSequence) {}

    private record Entry(Book book, long sequence, long replacesFrom, Buffer data, Promise<Void> durable) {}

    private final Session session;
    private final Pool connection;
    private final String write;
    private final List<Book> dirty = new ArrayList<>();
    private List<Entry> committing = List.of();
    private boolean busy;
    private @Nullable CellbusException closedBy;

    public Journal(Session session) {
        this.session = session;
        this.connection = session.newPool(1);
        this.write = session.sql("SELECT $schema.write_journal($1, $2, $3, $4, $5, $6, $7)");
        session.onEnd(this::close);
    }

    public Future<History> read(LeaseKey key) {
        String sql = "SELECT sequence, format, data FROM $schema.journal WHERE resource = $1 AND part = $2 ORDER BY 1";
        return session.query(session.sql(sql), Tuple.of(key.resource(), key.part()))
                .map(rows -> {
                    List<byte[]> entries = new ArrayList<>();
                    for (Row row : rows) {
                        if (row.getShort(1) != FORMAT) {
                            throw Reason.INTERNAL.because("A newer Cellbus wrote this state. Upgrade this replica.");
                        }
                        entries.add(row.getBuffer(2).getBytes());
                    }
                    return new History(
                            key,
                            entries,
                            rows.size() == 0 ? 0 : rows.iterator().next().getLong(0));
                });
    }

    public Book open(History history, Keeper keeper) {
        return new Book(history, keeper);
    }

    /** One lease's part of the journal. */
    public final class Book {
        private final LeaseKey key;
        private final Keeper keeper;
        private long firstSequence;
        private long nextSequence;
        private long snapshotBytes;
        private long changeBytes;
        private boolean snapshotWanted;
        private @Nullable Promise<Void> queued;
        private Future<Void> latest = Future.succeededFuture();

        private Book(History history, Keeper keeper) {
            this.key = history.key();
            this.keeper = keeper;
            this.firstSequence = history.firstSequence();
            this.nextSequence = firstSequence + history.entries().size();
            history.entries().forEach(entry -> changeBytes += entry.length + ROW_OVERHEAD_BYTES);
        }

        /** Succeeds when the keeper's changes so far are durable. */
        public Future<Void> save() {
            if (closedBy != null) {
                return Future.failedFuture(closedBy);
            }
            if (queued == null) {
                queued = Promise.promise();
                latest = queued.future();
                dirty.add(this);
                commitSoon();
            }
            return latest;
        }

        public Future<Void> saveWhole() {
            snapshotWanted = true;
            return save();
        }

        /** Succeeds when every save so far has. */
        public Future<Void> saved() {
            return latest;
        }

        /** A snapshot costs as much as the changes that it replaces, so the total stays linear. */
        private Entry nextEntry() {
            Promise<Void> durable = Objects.requireNonNull(queued);
            queued = null;
            long sequence = nextSequence++;
            if (!snapshotWanted && changeBytes < Math.max(snapshotBytes, MIN_BYTES_BETWEEN_SNAPSHOTS)) {
                byte[] changes = keeper.takeChanges();
                changeBytes += changes.length + ROW_OVERHEAD_BYTES;
                return new Entry(this, sequence, sequence, Buffer.buffer(changes), durable);
            }
            byte[] snapshot = keeper.takeSnapshot();
            Entry entry = new Entry(this, sequence, firstSequence, Buffer.buffer(snapshot), durable);
            firstSequence = sequence;
            snapshotBytes = snapshot.length;
            changeBytes = 0;
            snapshotWanted = false;
            return entry;
        }
    }

    private void commitSoon() {
        if (!busy && !dirty.isEmpty()) {
            busy = true;
            session.context().runOnContext(now -> commit());
        }
    }

    private void commit() {
        if (closedBy != null) {
            return;
        }
        List<Entry> entries = dirty.stream().map(Book::nextEntry).toList();
        dirty.clear();
        committing = entries;
        Tuple parameters = new Columns<>(Tuple.of(session.id(), FORMAT), entries)
                .longs(entry -> entry.book().key.resource())
                .ints(entry -> entry.book().key.part())
                .longs(Entry::sequence)
                .longs(Entry::replacesFrom)
                .bytes(Entry::data)
                .parameters();
        connection
                .preparedQuery(write)
                .execute(parameters)
                .timeout(Session.QUERY_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .onFailure(failure -> {
                    entries.forEach(entry -> entry.durable().tryFail(Failures.ofWrite(failure)));
                    session.end(failure);
                })
                .onSuccess(rows -> {
                    Set<Integer> lost = Set.of(rows.iterator().next().getArrayOfIntegers(0));
                    committing = List.of();
                    busy = false;
                    commitSoon();
                    for (int i = 0; i < entries.size(); i++) {
                        if (lost.contains(i + 1)) {
                            entries.get(i).durable().tryFail(Leases.deleted());
                        } else {
                            entries.get(i).durable().tryComplete();
                        }
                    }
                });
    }

    private void close(CellbusException cause) {
        closedBy = cause;
        committing.forEach(entry -> entry.durable().tryFail(cause.withStored(Stored.UNKNOWN)));
        dirty.forEach(book -> Objects.requireNonNull(book.queued).tryFail(cause));
    }
}
