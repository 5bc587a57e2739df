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
public record LogReads(Logs logs, Resource<Topic> topic, int partition, long offset, long waitMillis) {
    private static final int FIRST_AHEAD_BYTES = 256 * Limits.KIB;

    /** Messages as deliveries without tickets. */
    public record Excerpt(List<Delivery> deliveries, long bytes, long nextOffset, long endOffset, long lost) {
        public static final Excerpt NONE = new Excerpt(List.of(), 0, 0, 0, 0);
    }

    /** Whole batches. A non-zero epoch is that of the message which the reader has before the offset. */
    public Future<FetchResponse> fetch(int maxBytes, long epoch) {
        return requireContinuity(epoch).compose(checked -> awaitEnd()).compose(end -> {
            FetchResponse.Builder response = FetchResponse.newBuilder()
                    .setIncarnation(topic.id())
                    .setEndOffset(end)
                    .setNextOffset(offset);
            if (offset >= end) {
                return Future.succeededFuture(response.build());
            }
            return logs.stored().read(key(), offset, maxBytes, end).map(batches -> {
                for (LogBatch batch : batches) {
                    if (batch.wasRemoved()) {
                        response.setLost(response.getLost() + batch.endOffset() - response.getNextOffset());
                    } else if (!batch.isEmpty() && batch.placed().endOffset() > offset) {
                        response.addBatches(batch.whole());
                    }
                    response.setNextOffset(batch.endOffset()).setEndOffset(Math.max(end, batch.endOffset()));
                }
                return response.build();
            });
        });
    }

    public Future<Excerpt> read(Allowance allowance) {
        return awaitEnd().compose(end -> collect(new Gathering(partition, allowance, offset), end, FIRST_AHEAD_BYTES));
    }

    private Future<Excerpt> collect(Gathering found, long end, int aheadBytes) {
        while (found.next < end && found.allowance.hasRoom()) {
            LogBatch batch = logs.stored().cached(key(), found.next);
            if (batch == null && !found.deliveries.isEmpty() && logs.stored().isBusy()) {
                break;
            }
            if (batch == null) {
                return logs.stored()
                        .readAt(key(), found.next, aheadBytes, found.next)
                        .compose(
                                loaded -> collect(found.take(loaded), end, Math.min(2 * aheadBytes, Limits.READ_BYTES)))
                        // What lies before a fault is still served; the next read reports it.
                        .recover(failure -> found.deliveries.isEmpty()
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture(found.excerpt(end)));
            }
            found.take(batch);
        }
        return Future.succeededFuture(found.excerpt(end));
    }

    /** The one message at an offset of a batch in hand. */
    public static Excerpt excerptOf(LogBatch batch, int partition, long offset, long endOffset) {
        return new Gathering(partition, new Allowance(1, Limits.READ_BYTES), offset)
                .take(batch)
                .excerpt(endOffset);
    }

    private static final class Gathering {
        final int partition;
        final Allowance allowance;
        final List<Delivery> deliveries = new ArrayList<>();
        long next;
        long lost;

        Gathering(int partition, Allowance allowance, long from) {
            this.partition = partition;
            this.allowance = allowance;
            this.next = from;
        }

        Gathering take(LogBatch batch) {
            lost += batch.wasRemoved() ? batch.endOffset() - next : 0;
            List<DeliveredRange> ranges = new ArrayList<>();
            next = batch.nextMessage(next);
            while (next < batch.endOffset() && allowance.hasRoom()) {
                long end = allowance.take(batch, next, batch.runEnd(next));
                if (end > next) {
                    ranges.add(DeliveredRange.newBuilder()
                            .setStart(next)
                            .setEnd(end)
                            .build());
                }
                next = batch.nextMessage(end);
            }
            if (!ranges.isEmpty()) {
                deliveries.add(Delivery.newBuilder()
                        .setPartition(partition)
                        .setBatch(batch.holding(ranges))
                        .addAllRanges(ranges)
                        .build());
            }
            return this;
        }

        Excerpt excerpt(long endOffset) {
            return new Excerpt(deliveries, allowance.bytesTaken(), next, endOffset, lost);
        }
    }

    private Future<Long> awaitEnd() {
        return end().compose(end -> offset < end || waitMillis == 0
                ? Future.succeededFuture(end)
                : logs.await(topic, partition, offset, waitMillis).compose(woken -> end()));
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
