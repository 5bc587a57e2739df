package io.cellbus.pubsub.schedule;

import com.google.common.primitives.Ints;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.resource.PageTokens;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.log.Allowance;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Lists and cancels the messages whose delivery time is still to come. For the session's context only. */
public record PendingMessages(Schedule schedule, StoredLog stored, InstantSource clock) {
    /** Messages as deliveries without tickets. */
    public record Page(List<Delivery> deliveries, long bytes, String nextToken) {}

    /** A message's place in the list. */
    private record Place(long dueMillis, int partition, long offset) {
        static Place parse(String token) {
            List<Long> numbers = PageTokens.parse(token, 3);
            return new Place(numbers.get(0), Ints.saturatedCast(numbers.get(1)), numbers.get(2));
        }

        String token() {
            return PageTokens.of(dueMillis, partition, offset);
        }
    }

    public Future<Page> list(Resource<Topic> topic, int size, String token) {
        Place soonest = new Place(clock.millis() + 1, 0, 0);
        Place given = token.isEmpty() ? soonest : Place.parse(token);
        Place from = given.dueMillis() < soonest.dueMillis() ? soonest : given;
        return schedule.from(topic.id(), from.dueMillis(), from.partition(), from.offset(), size + 1)
                .compose(runs -> new Listing(topic, runs, from, size).run());
    }

    private final class Listing {
        final Resource<Topic> topic;
        final Queue<Schedule.Run> runs;
        final Allowance allowance;
        final List<Delivery> deliveries = new ArrayList<>();

        /** The last run is left for the next page if there may be more after it. */
        final int runsKept;

        long next;

        Listing(Resource<Topic> topic, List<Schedule.Run> runs, Place from, int size) {
            this.topic = topic;
            this.runs = new ArrayDeque<>(runs);
            this.allowance = new Allowance(size, Limits.READ_BYTES);
            this.runsKept = runs.size() > size ? 1 : 0;
            if (!runs.isEmpty()) {
                Schedule.Run first = runs.getFirst();
                boolean resumes = first.dueMillis() == from.dueMillis() && first.partition() == from.partition();
                next = resumes ? Math.max(first.start(), from.offset()) : first.start();
            }
        }

        Future<Page> run() {
            return Futures.repeatWhile(
                            () -> runs.size() > runsKept && allowance.hasRoom(),
                            () -> stored.readAt(Logs.key(topic, runs.element().partition()), next, 0, next)
                                    .onSuccess(this::take))
                    .map(done -> new Page(
                            deliveries,
                            allowance.bytesTaken(),
                            runs.isEmpty()
                                    ? ""
                                    : new Place(
                                                    runs.element().dueMillis(),
                                                    runs.element().partition(),
                                                    next)
                                            .token()));
        }

        private void take(LogBatch batch) {
            Schedule.Run run = runs.element();
            next = batch.nextMessage(next);
            if (next < Math.min(run.end(), batch.endOffset())) {
                long end = allowance.take(batch, next, Math.min(run.end(), batch.runEnd(next)));
                if (end > next) {
                    List<DeliveredRange> ranges = List.of(DeliveredRange.newBuilder()
                            .setStart(next)
                            .setEnd(end)
                            .build());
                    deliveries.add(Delivery.newBuilder()
                            .setPartition(run.partition())
                            .setBatch(batch.holding(ranges))
                            .addAllRanges(ranges)
                            .build());
                }
                next = end;
            }
            if (next >= run.end()) {
                runs.remove();
                next = runs.isEmpty() ? 0 : runs.element().start();
            }
        }
    }

    /** A cursor looks for cancellations only once a message is due, so one that commits before then reaches all. */
    public Future<Void> cancel(LeaseKey partition, long offset) {
        return schedule.cancel(partition, offset, clock.millis()).compose(due -> {
            if (due.isEmpty()) {
                return schedule.isCancelled(partition, offset)
                        .compose(before -> before
                                ? Future.succeededFuture()
                                : Future.failedFuture(Reason.WRONG_STATE.because(
                                        "The message is not pending: it has no delivery time, or that has come.")));
            }
            if (due.get() <= clock.millis()) {
                throw Reason.WRONG_STATE
                        .because(
                                "The message came due while it was being cancelled, so a subscription may have taken it.")
                        .withStored(Stored.UNKNOWN);
            }
            return Future.succeededFuture();
        });
    }
}
