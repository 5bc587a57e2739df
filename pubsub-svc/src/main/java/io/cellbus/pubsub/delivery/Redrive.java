package io.cellbus.pubsub.delivery;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.resource.PageTokens;
import io.cellbus.pubsub.dead.DeadLetter;
import io.cellbus.pubsub.dead.RedriveFilter;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;

/** One call's walk through a subscription's dead letters, by partition and offset. For the session's context only. */
final class Redrive {
    private static final int LETTERS_AT_ONCE = 1000;
    static final long PATIENCE_MILLIS = 5000;

    private final Dispatchers.Shared shared;
    private final long subscriptionId;
    private final Cursors cursors;
    private final RedriveRequest request;
    private final RedriveFilter filter;
    private final BiFunction<Cursor, List<DeadLetter>, Future<Integer>> enqueue;
    private final long endOffset;
    private final int endPartition;
    private int partition;
    private long next;
    private long count;

    Redrive(
            Dispatchers.Shared shared,
            long subscriptionId,
            Cursors cursors,
            RedriveRequest request,
            BiFunction<Cursor, List<DeadLetter>, Future<Integer>> enqueue) {
        this.shared = shared;
        this.subscriptionId = subscriptionId;
        this.cursors = cursors;
        this.request = request;
        this.filter = new RedriveFilter(request);
        this.enqueue = enqueue;
        this.partition = request.getPartition();
        this.next = request.getOffset();
        this.endPartition = request.hasPartition()
                ? Math.min(partition + 1, cursors.all().size())
                : cursors.all().size();
        this.endOffset = request.hasOffset() ? LongMath.saturatedAdd(next, 1) : Long.MAX_VALUE;
        if (!request.getPageToken().isEmpty()) {
            List<Long> place = PageTokens.parse(request.getPageToken(), 2);
            if (place.getFirst() >= partition) {
                partition = Ints.saturatedCast(place.getFirst());
                next = Math.max(next, place.getLast());
            }
        }
    }

    Future<RedriveResponse> run() {
        long deadlineMillis = shared.clock().millis() + PATIENCE_MILLIS;
        return Futures.repeatWhile(
                        () -> partition < endPartition && shared.clock().millis() < deadlineMillis, this::nextPage)
                .recover(failure -> failedAfter(count, request, failure))
                .map(done -> RedriveResponse.newBuilder()
                        .setCount(count)
                        .setNextPageToken(partition < endPartition ? PageTokens.of(partition, next) : "")
                        .build());
    }

    static Future<Void> failedAfter(long count, RedriveRequest request, Throwable failure) {
        Future<Void> failed = Future.failedFuture(failure);
        return count == 0 || request.getDryRun() ? failed : Failures.afterSaving(failed);
    }

    private Future<?> nextPage() {
        return shared.letters()
                .within(subscriptionId, partition, next, endOffset, LETTERS_AT_ONCE)
                .compose(letters -> matching(letters)
                        .compose(found -> found.isEmpty() || request.getDryRun()
                                ? Future.succeededFuture(found.size())
                                : enqueue.apply(cursor(), found))
                        .onSuccess(queued -> {
                            count += queued;
                            boolean more = letters.size() == LETTERS_AT_ONCE;
                            next = more ? letters.getLast().offset() + 1 : 0;
                            partition += more ? 0 : 1;
                        }));
    }

    private Future<List<DeadLetter>> matching(List<DeadLetter> letters) {
        Iterator<DeadLetter> dead =
                letters.stream().filter(cursor().progress::isDead).toList().iterator();
        List<DeadLetter> found = new ArrayList<>();
        return Futures.repeatWhile(dead::hasNext, () -> {
                    DeadLetter letter = dead.next();
                    return shared.copies()
                            .of(letter)
                            .onSuccess(copy -> copy.filter(filter).ifPresent(match -> found.add(letter)));
                })
                .map(found);
    }

    private Cursor cursor() {
        return cursors.all().get(partition);
    }
}
