package io.cellbus.client.transport;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A workspace's appends on one stream, opened when needed. Those of one event-loop turn leave together, in order.
 * It retries nothing. Only for the connection's context.
 */
public final class AppendChannel {
    private static final int REQUEST_BYTES = Limits.MIB;
    private static final long CHECK_MILLIS = 5000;

    private record Queued(BatchAppend append, Promise<AppendResult> result) {}

    private final Connection connection;
    private final String workspace;
    private final Queue<Queued> queued = new ArrayDeque<>();
    private @Nullable Stream stream;
    private long nextTag = 1;

    public AppendChannel(Connection connection, String workspace) {
        this.connection = connection;
        this.workspace = workspace;
    }

    /** Sets the tag. A result with a problem fails the future. */
    public Future<AppendResult> append(BatchAppend.Builder append) {
        if (queued.isEmpty()) {
            connection.context().runOnContext(endOfTurn -> flush());
        }
        Promise<AppendResult> result = Promise.promise();
        queued.add(new Queued(append.setTag(nextTag++).build(), result));
        return result.future();
    }

    private void flush() {
        while (!queued.isEmpty()) {
            if (stream == null) {
                stream = new Stream();
            }
            stream.sendRequest();
        }
    }

    private final class Stream {
        private final Vertx vertx = connection.context().owner();
        private final Map<Long, Promise<AppendResult>> unanswered = new LinkedHashMap<>();
        private final Call<AppendRequest, AppendResponse> call =
                connection.open(TopicRpcs.APPEND, this::answered, this::ended);
        private final long stallTimer = vertx.setPeriodic(CHECK_MILLIS, id -> checkProgress());
        private long silentMillis = -1;
        private long largestRequestBytes;

        void sendRequest() {
            AppendRequest.Builder request = AppendRequest.newBuilder().setWorkspace(workspace);
            long bytes = 0;
            for (Queued next = queued.peek(); next != null; next = queued.peek()) {
                bytes += next.append().getSerializedSize();
                if (bytes > REQUEST_BYTES && request.getAppendsCount() > 0) {
                    break;
                }
                queued.remove();
                request.addAppends(next.append());
                unanswered.put(next.append().getTag(), next.result());
            }
            AppendRequest built = request.build();
            largestRequestBytes = Math.max(largestRequestBytes, built.getSerializedSize());
            call.send(built);
        }

        private void answered(AppendResponse response) {
            silentMillis = -1;
            for (AppendResult result : response.getResultsList()) {
                Promise<AppendResult> promise = unanswered.remove(result.getTag());
                if (promise != null && result.hasProblem()) {
                    promise.fail(new CellbusException(result.getProblem()));
                } else if (promise != null) {
                    promise.complete(result);
                }
            }
        }

        /** A server can answer pings and still take no data, which would pile up here. */
        private void checkProgress() {
            if (unanswered.isEmpty()) {
                largestRequestBytes = 0;
                return;
            }
            // The silence is counted from the first check that finds it.
            silentMillis = silentMillis < 0 ? 0 : silentMillis + CHECK_MILLIS;
            if (silentMillis >= Limits.transferMillis(largestRequestBytes)) {
                call.abort(
                        Reason.UNAVAILABLE.because("The cell answered no append for " + silentMillis / 1000 + " s."));
            }
        }

        private void ended(CellbusException cause) {
            stream = null;
            vertx.cancelTimer(stallTimer);
            // The stream's own error speaks of one request at most; the others may have been stored.
            CellbusException failure = cause.withStored(call.left() ? Stored.UNKNOWN : Stored.NO);
            List.copyOf(unanswered.values()).forEach(promise -> promise.fail(failure));
        }
    }
}
