package io.cellbus.platform.relay;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Futures;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Reads one incarnation of a relay's input. For the relay's thread. */
final class Tap {
    /** A step reads about this much. More makes for fewer and larger batches in the targets. */
    private static final int STEP_BYTES = 8 * Limits.MIB;

    /** A poll's answer is held outside {@link Capacity}, so it is small. */
    private static final int POLL_BYTES = 64 * Limits.KIB;

    /** A fetch gives its first batch whatever the size. A large one is let go, and read again in a step. */
    private static final int KEPT_BYTES = 2 * POLL_BYTES;

    private static final long POLL_MILLIS = Limits.WAIT.toMillis();

    private final Bus bus;
    private final Runnable wake;
    private final long incarnation;
    private long knownEnd;
    private @Nullable Future<FetchResponse> poll;
    private long polledOffset;

    Tap(Bus bus, Runnable wake) {
        FetchResponse end = Futures.await(bus.fetch(FetchRequest.newBuilder().setOffset(Long.MAX_VALUE)));
        this.bus = bus;
        this.wake = wake;
        this.incarnation = end.getIncarnation();
        this.knownEnd = end.getEndOffset();
    }

    long incarnation() {
        return incarnation;
    }

    /** Whether there is a message at the head, or a poll has ended without one. If neither, a poll will wake the relay. */
    boolean hasNews(long head) {
        if (head < knownEnd) {
            return true;
        }
        if (poll == null) {
            polledOffset = head;
            poll = bus.fetch(request(head, POLL_BYTES).setWait(Durations.ofMillis(POLL_MILLIS)))
                    .map(fetched -> fetched.getSerializedSize() <= KEPT_BYTES
                            ? fetched
                            : fetched.toBuilder()
                                    .clearBatches()
                                    .setNextOffset(head)
                                    .build());
            poll.onComplete(answered -> wake.run());
        }
        return poll.isComplete();
    }

    /** Reads a step's worth from the offset on: up to {@code atLeast} if that is more, and never past the limit. */
    Records read(long start, long atLeast, long limit) {
        Records records = new Records(start);
        FetchResponse fetched;
        if (poll != null && polledOffset == start) {
            fetched = Futures.await(poll);
            poll = null;
        } else {
            fetched = Futures.await(bus.fetch(request(start, bytesFor(limit - start))));
        }
        take(fetched, atLeast, limit, records);
        while (records.end() < atLeast) {
            if (records.end() >= knownEnd) {
                throw Reason.LOG_DIVERGED.because(
                        "The input ends before offset " + atLeast + ", which was read before.");
            }
            take(Futures.await(bus.fetch(request(records.end(), STEP_BYTES))), atLeast, limit, records);
        }
        return records;
    }

    private void take(FetchResponse fetched, long atLeast, long limit, Records into) {
        knownEnd = Math.max(knownEnd, fetched.getEndOffset());
        for (StoredBatch stored : fetched.getBatchesList()) {
            if (stored.getFirstOffset() >= limit) {
                break;
            }
            if (into.bytes() >= STEP_BYTES && into.end() >= atLeast) {
                return;
            }
            into.add(Batch.parse(stored.getData()), stored.getFirstOffset(), limit);
        }
        into.extendTo(Math.min(limit, fetched.getNextOffset()));
    }

    /** A few messages seldom need a whole step's bytes, and what follows them would be read for nothing. */
    private static int bytesFor(long messages) {
        return (int) Math.min(STEP_BYTES, Math.min(messages, STEP_BYTES) * Limits.KIB);
    }

    private FetchRequest.Builder request(long offset, int maxBytes) {
        return FetchRequest.newBuilder()
                .setIncarnation(incarnation)
                .setOffset(offset)
                .setMaxBytes(maxBytes);
    }
}
