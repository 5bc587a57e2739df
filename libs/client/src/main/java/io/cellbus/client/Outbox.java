package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.client.Lane.Attempt;
import io.cellbus.client.PendingBatch.Age;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A publisher's unsettled messages, and the rules for what to send, retry and give up. Until the topic is looked up
 * it assumes one partition and sends nothing; when the count turns out otherwise, it deals its messages out again.
 * Before that, it sends each batch that may have been stored once more as it was, to learn whether it is.
 * It does no I/O, and is guarded by the publisher's lock.
 */
final class Outbox {
    /** What to do now, and the nanoseconds until time alone brings more, or Long.MAX_VALUE. */
    record Plan(List<Attempt> attempts, List<GivenUp> givenUp, boolean lookUp, long waitNanos) {}

    /** A batch that has left its lane, and whose waiters are yet to hear. */
    record GivenUp(PendingBatch batch, CellbusException failure) {}

    private final PublisherOptions options;
    private final LongSupplier nanoClock;
    private final Set<Lane> stirred = new LinkedHashSet<>();
    private final NavigableSet<PendingBatch> unsettled = new TreeSet<>(
            Comparator.<PendingBatch>comparingLong(batch -> batch.age().serial())
                    .thenComparingInt(batch -> batch.lane().partition())
                    .thenComparingLong(PendingBatch::sequence));
    private final Backoff lookupBackoff = new Backoff();
    private Lane[] lanes;
    private int stickyPartition;
    private long lastSerial;
    private long bufferedBytes;
    private int inFlight;
    private boolean partitionsKnown;
    private boolean lookingUp;
    private long lookupAtNanos;
    private @Nullable CellbusException lastFailure;

    Outbox(PublisherOptions options, LongSupplier nanoClock) {
        this.options = options;
        this.nanoClock = nanoClock;
        this.lanes = newLanes(1, options);
        this.lookupAtNanos = nanoClock.getAsLong();
    }

    private static Lane[] newLanes(int count, PublisherOptions options) {
        long producerId = new SecureRandom().nextLong(1, Long.MAX_VALUE);
        Lane[] lanes = new Lane[count];
        for (int partition = 0; partition < count; partition++) {
            lanes[partition] = new Lane(partition, count, producerId, options);
        }
        return lanes;
    }

    long bufferedBytes() {
        return bufferedBytes;
    }

    /** Returns whether there may be something new to send. A message that breaks a limit throws, and is not added. */
    boolean add(Message message, Waiter waiter, int index) {
        PendingBatch batch = place(message, waiter, index, null);
        if (batch.count() >= options.batchMessages() || batch.recordBytes() >= options.batchBytes()) {
            batch.close();
            stirred.add(batch.lane());
        }
        return batch.count() == 1 || batch.closed();
    }

    private PendingBatch place(Message message, Waiter waiter, int index, @Nullable Age inherited) {
        int partition = Partitioner.partitionOf(message, lanes.length);
        Lane lane = lanes[partition == Partitioner.ANY ? stickyPartition : partition];
        PendingBatch batch = lane.openFor(message);
        if (batch == null && partition == Partitioner.ANY) {
            lane.closeOpenBatch();
            stirred.add(lane);
            stickyPartition = (stickyPartition + 1) % lanes.length;
            lane = lanes[stickyPartition];
            batch = lane.openFor(message);
        }
        if (batch != null) {
            bufferedBytes += batch.add(message, waiter, index);
            return batch;
        }
        stirred.add(lane);
        batch = lane.newBatch(message, inherited != null ? inherited : new Age(++lastSerial, nanoClock.getAsLong()));
        bufferedBytes += batch.add(message, waiter, index);
        lane.enqueue(batch);
        unsettled.add(batch);
        return batch;
    }

    /** Ends all lingering, and returns a mark for {@link #settledUpTo}. */
    long cut() {
        for (Lane lane : lanes) {
            lane.closeOpenBatch();
            stirred.add(lane);
        }
        return lastSerial;
    }

    boolean settledUpTo(long mark) {
        return unsettled.isEmpty() || unsettled.first().age().serial() > mark;
    }

    Plan plan() {
        long now = nanoClock.getAsLong();
        List<GivenUp> expired = new ArrayList<>();
        long wait = expire(now, expired);
        List<Attempt> attempts = new ArrayList<>();
        boolean lookUp = false;
        for (Iterator<Lane> each = stirred.iterator(); each.hasNext(); ) {
            Lane lane = each.next();
            if (partitionsKnown || lane.hasDoubt()) {
                long laneWait = lane.takeAttempts(now, attempts);
                if (laneWait == Long.MAX_VALUE) {
                    each.remove();
                }
                wait = Math.min(wait, laneWait);
            }
        }
        inFlight += attempts.size();
        if (!partitionsKnown
                && !lookingUp
                && inFlight == 0
                && unsettled.size() > expired.size()
                && Arrays.stream(lanes).noneMatch(Lane::hasDoubt)) {
            lookUp = lookupAtNanos - now <= 0;
            lookingUp = lookUp;
            wait = lookUp ? wait : Math.min(wait, lookupAtNanos - now);
        }
        return new Plan(attempts, expired, lookUp, wait);
    }

    private long expire(long now, List<GivenUp> expired) {
        for (PendingBatch batch : unsettled) {
            long left = options.deliveryTimeout().toNanos() - (now - batch.age().sinceNanos());
            if (left > 0) {
                return left;
            }
            String what = "No acknowledgement came within "
                    + options.deliveryTimeout().toMillis() + " ms.";
            giveUp(batch, explained(Reason.DEADLINE_EXCEEDED, what), expired);
        }
        return Long.MAX_VALUE;
    }

    /** A failure that also says what stood in the way. */
    CellbusException explained(Reason reason, String what) {
        return lastFailure == null
                ? reason.because(what)
                : reason.because(what + " The last failure: " + lastFailure.getMessage(), lastFailure);
    }

    private void giveUp(PendingBatch batch, CellbusException failure, List<GivenUp> givenUp) {
        if (batch.lane().remove(batch)) {
            stirred.add(batch.lane());
            givenUp.add(new GivenUp(batch, failure.withStored(batch.storedIfGivenUp())));
        }
    }

    List<GivenUp> giveUpAll(CellbusException failure) {
        List<GivenUp> givenUp = new ArrayList<>();
        unsettled.forEach(batch -> giveUp(batch, failure, givenUp));
        return givenUp;
    }

    /** An attempt succeeded. False if the batch was given up meanwhile. */
    boolean stored(PendingBatch batch) {
        inFlight--;
        lastFailure = null;
        lookupBackoff.reset();
        stirred.add(batch.lane());
        batch.lane().answered();
        return batch.lane().remove(batch);
    }

    List<GivenUp> attemptFailed(PendingBatch batch, CellbusException failure) {
        inFlight--;
        stirred.add(batch.lane());
        batch.attemptFailed(failure.stored());
        List<GivenUp> givenUp = new ArrayList<>();
        if (failure.reason() == Reason.PARTITIONS_CHANGED) {
            partitionsKnown = false;
            batch.lane().ruleOutFrom(batch);
        } else if (!failure.reason().retryable()
                && !batch.exclude(failure.problem().getResultsList())) {
            batch.lane().answered();
            giveUp(batch, failure, givenUp);
            return givenUp;
        }
        batch.lane().mustRetry(nanoClock.getAsLong());
        // OUT_OF_SEQUENCE only follows from an earlier batch's failure, which says more.
        if (failure.reason() != Reason.OUT_OF_SEQUENCE || lastFailure == null) {
            lastFailure = failure;
        }
        return givenUp;
    }

    List<GivenUp> lookupFailed(CellbusException failure) {
        lookingUp = false;
        if (!failure.reason().retryable()) {
            return giveUpAll(failure);
        }
        lastFailure = failure;
        lookupAtNanos = nanoClock.getAsLong() + lookupBackoff.next().toNanos();
        return List.of();
    }

    void lookedUp(int partitions) {
        lookingUp = false;
        partitionsKnown = true;
        if (partitions == lanes.length) {
            return;
        }
        List<PendingBatch> moving = new ArrayList<>();
        for (PendingBatch batch : unsettled) {
            if (batch.lane().remove(batch)) {
                moving.add(batch);
            }
        }
        moving.forEach(this::release);
        stirred.clear();
        lanes = newLanes(partitions, options);
        stickyPartition = ThreadLocalRandom.current().nextInt(partitions);
        for (PendingBatch old : moving) {
            old.handOver((message, waiter, index) -> place(message, waiter, index, old.age()));
        }
        // A flush may be waiting for them.
        cut();
    }

    /** Frees a batch's memory, once its waiters have heard. */
    void release(PendingBatch batch) {
        unsettled.remove(batch);
        bufferedBytes -= batch.memoryBytes();
    }
}
