package io.cellbus.streaming.adhoc;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.v1.SqlResult;
import io.cellbus.engine.sink.FinalRows;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.platform.rpc.Transport;
import io.cellbus.streaming.catalog.StreamingSpecs;
import io.cellbus.streaming.runner.Queries;
import io.cellbus.streaming.runner.TransientRun;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a bounded plan to its end, and gives its whole result or an error. For a thread that may wait. */
public final class OneOff implements Output {
    /** Under the time that the Java client waits for a reply. */
    private static final Duration TIME = Duration.ofSeconds(60);

    private static final int RESULT_BYTES = 32 * Limits.MIB;
    private static final int RESULT_ROWS = 1_000_000;
    private static final int ROW_OVERHEAD_BYTES = 64;

    private final FinalRows rows = new FinalRows(Reports.MAX_WARNINGS);
    private final TransientRun run;
    private long charged;

    private OneOff(Queries queries, String workspace, Plan plan) {
        this.run = queries.open(workspace, plan, List.of(), StreamingSpecs.STATE_BYTES, this);
    }

    public static SqlResult run(Vertx vertx, Queries queries, String workspace, Plan plan, Future<Void> abandoned) {
        return new OneOff(queries, workspace, plan)
                .runToEnd(vertx, abandoned)
                .addAllColumns(ResultColumns.of(plan))
                .build();
    }

    private SqlResult.Builder runToEnd(Vertx vertx, Future<Void> abandoned) {
        AtomicBoolean overdue = new AtomicBoolean();
        long timer = vertx.setTimer(TIME.toMillis(), due -> {
            overdue.set(true);
            run.stop();
        });
        abandoned.onSuccess(gone -> run.stop());
        try (run) {
            while (run.advance(() -> false)) {}
            if (overdue.get()) {
                throw Reason.TOO_LARGE.because("The query ran for " + TIME.toSeconds()
                        + " s, which is the limit. Narrow it, watch it live, or save it as a query.");
            }
            if (abandoned.isComplete()) {
                throw Transport.clientGone();
            }
            SqlResult.Builder result = SqlResult.newBuilder()
                    .addAllRows(rows.rows())
                    .setFaults(Reports.faultsOf(run))
                    .addAllWarnings(rows.warnings());
            return run.lost() == 0
                    ? result
                    : result.addWarnings(run.lost() + " messages were removed before the query got to them.");
        } finally {
            vertx.cancelTimer(timer);
        }
    }

    @Override
    public void append(byte[] array, int start, int length) {
        rows.append(array, start, length);
        requireRoom();
    }

    @Override
    public void upsert(Region key, Region json) {
        rows.upsert(key, json);
        requireRoom();
    }

    @Override
    public void delete(Region key) {
        rows.delete(key);
    }

    @Override
    public void reject(Rejection rejection) {
        if (rejection.kind() == Rejection.Kind.TOO_LARGE) {
            throw Reason.TOO_LARGE.because(rejection.reason());
        }
        rows.reject(rejection);
    }

    private void requireRoom() {
        if (rows.bytes() > RESULT_BYTES || rows.count() > RESULT_ROWS) {
            throw Reason.TOO_LARGE.because("The result is over the limit of " + RESULT_BYTES + " bytes or "
                    + RESULT_ROWS + " rows. Add a LIMIT, watch it live, or save it as a query.");
        }
        long held = rows.bytes() + (long) ROW_OVERHEAD_BYTES * rows.count();
        if (held > charged) {
            run.budget().charge(held - charged);
            charged = held;
        }
    }
}
