package io.cellbus.streaming.input;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.stored.PartitionPosition;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.StoredBatch;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Fetches one partition a little ahead of its position. For the reader's thread. */
final class PartitionReader {
    private static final int FETCHES_AHEAD = 2;

    /** {@code arrival} orders it among the reader's surveys. */
    private record Fetched(FetchResponse response, long from, Room.Claim claim, long arrival) {}

    private record Request(Future<FetchResponse> answer, Room.Claim claim) {}

    /** Where a survey found the partition to end, and the arrivals that were in hand when that survey began. */
    private record Mark(long end, long arrivals) {}

    final int source;
    final int partition;
    final Quiet quiet;
    private final Deque<Fetched> fetched = new ArrayDeque<>(FETCHES_AHEAD);
    private @Nullable Request request;
    private long position;
    private long epoch;
    private long end;
    private long limit = Long.MAX_VALUE;
    private boolean followsCompaction;
    private long lastPublishMillis;
    private long lost;
    private Mark latest = new Mark(0, 0);

    /** It stands still until it is reached, however fast the partition grows. */
    private Mark goal = latest;

    private long caughtUpArrivals;

    PartitionReader(int source, int partition, PartitionPosition start, Quiet quiet) {
        this.source = source;
        this.partition = partition;
        this.position = start.getOffset();
        this.epoch = start.getEpoch();
        this.end = position;
        this.quiet = quiet;
    }

    PartitionPosition stored() {
        return PartitionPosition.newBuilder()
                .setOffset(position)
                .setEpoch(epoch)
                .setIdle(quiet.isIdle())
                .build();
    }

    long position() {
        return position;
    }

    long lost() {
        return lost;
    }

    long lastPublishMillis() {
        return lastPublishMillis;
    }

    void surveyed(long endOffset, long arrivals) {
        end = Math.max(end, endOffset);
        latest = new Mark(endOffset, arrivals);
        passGoal();
    }

    private void passGoal() {
        if (position >= goal.end()) {
            caughtUpArrivals = (position >= latest.end() ? latest : goal).arrivals();
            goal = latest;
        }
    }

    /** It has given out all that was published before this arrival. */
    long caughtUpArrivals() {
        return caughtUpArrivals;
    }

    /** No message from the offset on is given out. */
    void limitTo(long offset) {
        limit = offset;
    }

    /** A table's keys may have moved past the limit as it was read, which leaves gaps before it. */
    void followCompaction() {
        followsCompaction = true;
    }

    boolean isAtEnd() {
        return position >= end;
    }

    /** Whether it has messages that may be given out, fetched or not. */
    boolean hasUnread() {
        return position < Math.min(end, limit);
    }

    boolean isEmptyHanded() {
        return request == null && fetched.isEmpty();
    }

    private long fetchedTo() {
        return fetched.isEmpty() ? position : fetched.getLast().response().getNextOffset();
    }

    boolean mayFetch() {
        return request == null && fetched.size() < FETCHES_AHEAD && fetchedTo() < limit;
    }

    boolean hasFetchedAll() {
        return fetchedTo() >= end;
    }

    /** An answer that finds no room loses its batches, which are then fetched again. */
    void fetch(FetchRequest.Builder asked, Room.Claim claim, InputReader.Means means) {
        long from = fetchedTo();
        asked.setPartition(partition)
                .setOffset(from)
                .setEpoch(fetched.isEmpty() ? epoch : epochBefore(from, fetched.getLast()));
        Future<FetchResponse> answer = means.upstream()
                .fetch(asked)
                .map(response -> claim.tryResize(response.getSerializedSize())
                        ? response
                        : response.toBuilder()
                                .clearBatches()
                                .setNextOffset(from)
                                .build());
        request = new Request(answer, claim);
        answer.onComplete(answered -> means.wake().run());
    }

    /** The request's outcome, if that has come since the last call. */
    @Nullable
    Future<FetchResponse> collect(long arrival) {
        Request answered = request;
        if (answered == null || !answered.answer().isComplete()) {
            return null;
        }
        request = null;
        FetchResponse response = answered.answer().result();
        if (response != null) {
            end = Math.max(end, response.getEndOffset());
            if (followsCompaction && hasGaps(response, fetchedTo())) {
                limit = Math.max(limit, end);
            }
        }
        if (response != null && response.getNextOffset() > fetchedTo()) {
            fetched.add(new Fetched(response, fetchedTo(), answered.claim(), arrival));
        } else {
            answered.claim().release();
        }
        return answered.answer();
    }

    private static boolean hasGaps(FetchResponse response, long from) {
        long expected = from;
        for (StoredBatch batch : response.getBatchesList()) {
            if (batch.getFirstOffset() > expected) {
                return true;
            }
            expected = batch.getFirstOffset() + Batch.parse(batch.getData()).count();
        }
        return expected < response.getNextOffset();
    }

    /** Whether its next messages are in hand, and came no later than the given arrival. */
    boolean hasLot(long arrival) {
        return !fetched.isEmpty() && fetched.getFirst().arrival() <= arrival;
    }

    Lot lot() {
        FetchResponse first = fetched.getFirst().response();
        return new Lot(source, partition, first.getBatchesList(), position, Math.min(limit, first.getNextOffset()));
    }

    void advanceTo(long offset) {
        Fetched first = fetched.getFirst();
        if (position == first.from() && offset > position) {
            lost += first.response().getLost();
        }
        position = offset;
        passGoal();
        epoch = epochBefore(offset, first);
        StoredBatch last = lastBefore(offset, first);
        if (last != null) {
            lastPublishMillis = last.getPublishTimeMillis();
            quiet.readHistory(lastPublishMillis);
        }
        if (offset >= first.response().getNextOffset()) {
            fetched.removeFirst().claim().release();
        }
    }

    /** 0 where a gap may hide the start of another epoch. */
    private static long epochBefore(long offset, Fetched among) {
        StoredBatch last = lastBefore(offset, among);
        return last != null
                        && offset
                                <= last.getFirstOffset()
                                        + Batch.parse(last.getData()).count()
                ? last.getEpoch()
                : 0;
    }

    private static @Nullable StoredBatch lastBefore(long offset, Fetched among) {
        for (StoredBatch batch : among.response().getBatchesList().reversed()) {
            if (batch.getFirstOffset() < offset) {
                return batch;
            }
        }
        return null;
    }

    /** Lets go of all that lies past the position. A long poll that holds nothing goes on. */
    void shed() {
        if (request != null && (!isAtEnd() || request.answer().isComplete())) {
            abandonRequest();
        }
        fetched.forEach(held -> held.claim().release());
        fetched.clear();
    }

    void close() {
        abandonRequest();
        shed();
    }

    private void abandonRequest() {
        if (request != null) {
            request.claim().release();
            request = null;
        }
    }
}
