package io.cellbus.pubsub.log;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Reads of one partition that move no cursor. For the session's context only. */
public record LogReads(
        Logs logs, Resource<Topic> topic, int partition, long offset, long waitMillis, boolean forwarded) {
    private static final int FIRST_AHEAD_BYTES = 256 * Limits.KIB;

    /** Messages as deliveries without tickets. */
    public record Excerpt(List<Delivery> deliveries, long bytes, long nextOffset, long endOffset) {}

    /** Whole batches. A non-zero epoch is that of the message which the reader has before the offset. */
    public Future<FetchResponse> fetch(int maxBytes, long epoch) {
        return requireContinuity(epoch).compose(checked -> awaitEnd()).compose(end -> {
            FetchResponse.Builder response =
                    FetchResponse.newBuilder().setIncarnation(topic.id()).setEndOffset(end);
            // Another replica only wants to be woken, and reads for itself.
            if (offset >= end || forwarded) {
                return Future.succeededFuture(response.build());
            }
            return logs.read(key(), offset, maxBytes, end).map(batches -> {
                for (LogBatch batch : batches) {
                    response.addBatches(batch.whole()).setEndOffset(Math.max(end, batch.endOffset()));
                }
                return response.build();
            });
        });
    }

    public Future<Excerpt> read(Allowance allowance) {
        return awaitEnd().compose(end -> collect(new ArrayList<>(), allowance, offset, end, FIRST_AHEAD_BYTES));
    }

    private Future<Excerpt> collect(List<Delivery> found, Allowance allowance, long from, long end, int aheadBytes) {
        long next = from;
        while (next < end && allowance.hasRoom()) {
            LogBatch batch = logs.cached(key(), next);
            if (batch == null && !found.isEmpty() && logs.isBusy()) {
                break;
            }
            if (batch == null) {
                long missing = next;
                return logs.readAt(key(), missing, aheadBytes, missing)
                        .compose(loaded -> collect(
                                found,
                                allowance,
                                take(loaded, missing, allowance, found),
                                end,
                                Math.min(2 * aheadBytes, Limits.READ_BYTES)))
                        // What lies before a fault is still served; the next read reports it.
                        .recover(failure -> found.isEmpty()
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture(new Excerpt(found, allowance.bytesTaken(), missing, end)));
            }
            next = take(batch, next, allowance, found);
        }
        return Future.succeededFuture(new Excerpt(found, allowance.bytesTaken(), next, end));
    }

    private long take(LogBatch batch, long start, Allowance allowance, List<Delivery> found) {
        long end = allowance.take(batch, start, batch.endOffset());
        if (end > start) {
            DeliveredRange range =
                    DeliveredRange.newBuilder().setStart(start).setEnd(end).build();
            found.add(Delivery.newBuilder()
                    .setPartition(partition)
                    .setBatch(batch.holding(List.of(range)))
                    .addRanges(range)
                    .build());
        }
        return end;
    }

    private Future<Long> awaitEnd() {
        return end().compose(end -> offset < end || waitMillis == 0
                ? Future.succeededFuture(end)
                : logs.await(topic, partition, offset, waitMillis, forwarded).compose(woken -> end()));
    }

    private Future<Long> end() {
        return logs.endOffsets(List.of(key())).map(List::getFirst);
    }

    private Future<?> requireContinuity(long epoch) {
        if (epoch == 0) {
            return Future.succeededFuture();
        }
        return logs.continues(key(), epoch, offset).map(continues -> {
            if (!continues) {
                throw Reason.LOG_DIVERGED.because("The database lost messages before offset " + offset
                        + " that this reader has seen, as after a failover to a standby that lagged. Read again from"
                        + " an earlier offset.");
            }
            return null;
        });
    }

    private LeaseKey key() {
        return Logs.key(topic, partition);
    }
}
