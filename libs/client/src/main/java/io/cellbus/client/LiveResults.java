package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.api.v1.WatchSqlRequest;
import io.cellbus.client.transport.Call;
import io.cellbus.client.transport.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The results of SQL as they come. The first update has the columns. It does not resume after a failure, since a new
 * run would repeat rows. For one thread, though any may close it.
 */
public final class LiveResults implements AutoCloseable {
    /** With this many waiting, the server is held back. */
    private static final int BUFFERED_UPDATES = 8;

    private final Connection connection;
    private final Set<LiveResults> open;

    /** An empty one stands for the end. */
    private final BlockingQueue<Optional<SqlUpdate>> updates = new LinkedBlockingQueue<>();

    private @Nullable Call<WatchSqlRequest, SqlUpdate> call;
    private volatile @Nullable CellbusException failure;
    private boolean ended;

    /** The connection is its own, as updates that wait unread would use up the window of a shared one. */
    LiveResults(Connection connection, WatchSqlRequest request, Set<LiveResults> open) {
        this.connection = connection;
        this.open = open;
        connection.context().runOnContext(now -> {
            call = connection.open(StreamingRpcs.WATCH_SQL, this::received, this::finished);
            call.send(request);
        });
    }

    /** The next update. Empty if the wait passes first, or the results have ended. A failure comes after all updates. */
    public Optional<SqlUpdate> poll(Duration wait) {
        Blocking.refuseOnEventLoop("poll");
        if (!ended) {
            Optional<SqlUpdate> next = take(wait);
            if (next.isPresent()) {
                connection.context().runOnContext(now -> pace());
                return next;
            }
        }
        if (ended && failure != null) {
            throw failure;
        }
        return Optional.empty();
    }

    private Optional<SqlUpdate> take(Duration wait) {
        try {
            Optional<SqlUpdate> next = updates.poll(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
            ended = Optional.empty().equals(next);
            return Objects.requireNonNullElse(next, Optional.empty());
        } catch (InterruptedException e) {
            throw Blocking.interrupted(e);
        }
    }

    /** Whether poll has given the last update, as it does once a LIMIT is met. */
    public boolean ended() {
        return ended;
    }

    private void received(SqlUpdate update) {
        updates.add(Optional.of(update));
        pace();
    }

    private void pace() {
        Objects.requireNonNull(call).holdReplies(updates.size() >= BUFFERED_UPDATES);
    }

    private void finished(CellbusException cause) {
        failure = Objects.requireNonNull(call).endedWell() ? null : cause;
        updates.add(Optional.empty());
        close();
    }

    /** Stops the query. Once the updates that had arrived are taken, poll throws CLOSED. */
    @Override
    public void close() {
        open.remove(this);
        connection.close();
    }
}
