package io.cellbus.streaming.adhoc;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.Limits;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.v1.RowChange;
import io.cellbus.api.v1.SqlFaults;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.platform.rpc.ServerStream;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers the changes of a live result, and sends them as fast as the caller reads. For one thread at a time. */
final class Updates {
    /** A turn ends, and an update is cut, at about this size. */
    private static final int UPDATE_BYTES = 256 * Limits.KIB;

    private static final int CHANGE_OVERHEAD_BYTES = 128;
    private static final long PATIENCE_MILLIS = 200;

    private final ServerStream<SqlUpdate> stream;
    private final Queue<SqlUpdate> full = new ArrayDeque<>();
    private SqlUpdate.Builder open = SqlUpdate.newBuilder();
    private long openBytes;
    private SqlFaults reported = SqlFaults.getDefaultInstance();
    private int warnings;

    Updates(ServerStream<SqlUpdate> stream) {
        this.stream = stream;
    }

    void sendColumns(Plan plan) {
        await(stream.send(SqlUpdate.newBuilder()
                .addAllColumns(ResultColumns.of(plan))
                .setUpdating(plan.getUpdating())
                .build()));
    }

    /** A null row is a deletion. Returns about how much memory the change takes until it is sent. */
    long add(@Nullable String key, @Nullable String row) {
        RowChange.Builder change = RowChange.newBuilder();
        long bytes = CHANGE_OVERHEAD_BYTES;
        if (key != null) {
            change.setKey(key);
            bytes += key.length();
        }
        if (row != null) {
            change.setRow(row);
            bytes += row.length();
        }
        open.addRows(change.setDeleted(row == null));
        openBytes += bytes;
        if (openBytes >= UPDATE_BYTES) {
            cut();
        }
        return bytes;
    }

    void warn(Supplier<String> warning) {
        if (warnings < Reports.MAX_WARNINGS) {
            warnings++;
            open.addWarnings(warning.get());
        }
    }

    boolean isFull() {
        return !full.isEmpty();
    }

    /** Runs {@code beforeWaiting} if the caller is slow to read. */
    void send(SqlFaults faults, Runnable beforeWaiting) {
        if (!faults.equals(reported)) {
            reported = faults;
            open.setFaults(faults);
        }
        if (open.getRowsCount() > 0 || open.hasFaults()) {
            cut();
        }
        while (!full.isEmpty()) {
            Future<Void> sent = stream.send(full.remove());
            sent.otherwiseEmpty()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
            if (!sent.isComplete()) {
                beforeWaiting.run();
            }
            await(sent);
        }
    }

    private void cut() {
        full.add(open.build());
        open = SqlUpdate.newBuilder();
        openBytes = 0;
    }
}
