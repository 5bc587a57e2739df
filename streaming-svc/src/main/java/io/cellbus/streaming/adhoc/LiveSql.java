package io.cellbus.streaming.adhoc;

import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.platform.rpc.ServerStream;
import io.cellbus.streaming.catalog.StreamingSpecs;
import io.cellbus.streaming.runner.Queries;
import io.cellbus.streaming.runner.TransientRun;
import io.vertx.core.Future;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Runs a continuous plan for as long as its caller listens. For a thread that may wait. */
public final class LiveSql implements Output {
    private final Updates updates;
    private final TransientRun run;
    private long unsentBytes;

    private LiveSql(Queries queries, String workspace, Plan plan, long fromMillis, Updates updates) {
        this.updates = updates;
        this.run = queries.open(
                workspace, plan, Starts.of(queries, workspace, plan, fromMillis), StreamingSpecs.STATE_BYTES, this);
    }

    public static void run(
            Queries queries, String workspace, Plan plan, long fromMillis, ServerStream<SqlUpdate> stream) {
        new LiveSql(queries, workspace, plan, fromMillis, new Updates(stream)).runUntil(stream.ended(), plan);
    }

    private void runUntil(Future<Void> ended, Plan plan) {
        try (run) {
            ended.onSuccess(over -> run.stop());
            updates.sendColumns(plan);
            while (run.advance(updates::isFull)) {
                updates.send(Reports.faultsOf(run), run::rest);
                run.budget().refund(unsentBytes);
                unsentBytes = 0;
            }
        }
    }

    @Override
    public void append(byte[] array, int start, int length) {
        add(null, new String(array, start, length, StandardCharsets.UTF_8));
    }

    @Override
    public void upsert(Region key, Region json) {
        add(key.toByteString().toStringUtf8(), json.toByteString().toStringUtf8());
    }

    @Override
    public void delete(Region key) {
        add(key.toByteString().toStringUtf8(), null);
    }

    @Override
    public void reject(Rejection rejection) {
        updates.warn(rejection::describe);
    }

    /** One message can close any number of windows, so what waits to be sent counts as state. */
    private void add(@Nullable String key, @Nullable String row) {
        long bytes = updates.add(key, row);
        unsentBytes += bytes;
        run.budget().charge(bytes);
    }
}
