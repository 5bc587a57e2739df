package io.cellbus.client;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.BatchAppend;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One partition's unsettled batches, in sequence order, and the rules for sending them. An idle lane sends what it
 * has; a busy one sends only closed batches. After a failure it waits for every answer, backs off, and sends the
 * oldest batch alone until one is stored. It does no I/O, and is guarded by the publisher's lock.
 */
final class Lane {
    /** Room for the fields that {@link #estimate} leaves out. */
    private static final int SPARE_BYTES = 128;

    private static final int FRAMING_BYTES = 8;

    private final int partition;
    private final int partitionCount;
    private final long producerId;
    private final PublisherOptions options;
    private final Deque<PendingBatch> sent = new ArrayDeque<>();
    private final Deque<PendingBatch> unsent = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private long nextSequence;
    private int inFlight;
    private boolean recovering;
    private long retryAtNanos;
    private int lastBytes;
    private int lastCount;

    /** One sending of a batch. */
    record Attempt(PendingBatch batch, long oldestPendingSequence) {
        BatchAppend.Builder toAppend(String topic, Codec codec) {
            return BatchAppend.newBuilder()
                    .setTopic(topic)
                    .setPartition(batch.lane().partition)
                    .setPartitionCount(batch.lane().partitionCount)
                    .setOldestPendingSequence(oldestPendingSequence)
                    .setBatch(batch.encode(codec));
        }
    }

    Lane(int partition, int partitionCount, long producerId, PublisherOptions options) {
        this.partition = partition;
        this.partitionCount = partitionCount;
        this.producerId = producerId;
        this.options = options;
    }

    int partition() {
        return partition;
    }

    private static int estimate(Message message) {
        return message.payload().size()
                + (message.key() == null ? 0 : message.key().size())
                + FRAMING_BYTES;
    }

    /** The batch that still takes messages, if this one fits in it. */
    @Nullable
    PendingBatch openFor(Message message) {
        PendingBatch last = unsent.peekLast();
        boolean fits = last != null
                && !last.closed()
                && last.count() < options.batchMessages()
                && last.scheduledCount() < Limits.DELIVERY_TIMES
                && estimate(message) <= options.batchBytes() - last.recordBytes();
        return fits ? last : null;
    }

    /** Sized by the last one, since a steady load makes batches alike. It joins the lane by {@link #enqueue}. */
    PendingBatch newBatch(Message first, PendingBatch.Age age) {
        closeOpenBatch();
        int bytes = Math.max(estimate(first), Math.min(lastBytes + lastBytes / 2, options.batchBytes()));
        Producer producer = new Producer(producerId, 0, nextSequence);
        return new PendingBatch(this, producer, age, bytes + SPARE_BYTES, lastCount + 1);
    }

    void enqueue(PendingBatch batch) {
        unsent.add(batch);
        nextSequence++;
    }

    void closeOpenBatch() {
        PendingBatch last = unsent.peekLast();
        if (last != null) {
            last.close();
            lastBytes = last.recordBytes();
            lastCount = last.count();
        }
    }

    /** Adds what may be sent now. Returns the nanoseconds until time alone allows more, or Long.MAX_VALUE. */
    long takeAttempts(long now, List<Attempt> attempts) {
        if (recovering) {
            if (inFlight > 0) {
                return Long.MAX_VALUE;
            }
            if (retryAtNanos - now > 0) {
                return retryAtNanos - now;
            }
            recovering = false;
            while (!sent.isEmpty()) {
                unsent.addFirst(sent.removeLast());
            }
        }
        int window = backoff.failing() ? 1 : Limits.PENDING_BATCHES;
        while (!unsent.isEmpty() && inFlight < window) {
            PendingBatch next = unsent.getFirst();
            long oldest = sent.isEmpty() ? next.sequence() : sent.getFirst().sequence();
            if (next.sequence() - oldest >= Limits.PENDING_BATCHES || (inFlight > 0 && !next.closed())) {
                break;
            }
            if (!next.closed()) {
                long lingering = options.linger().toNanos() - (now - next.age().sinceNanos());
                if (lingering > 0) {
                    return lingering;
                }
            }
            if (unsent.size() == 1) {
                closeOpenBatch();
            }
            next.sent();
            sent.add(unsent.removeFirst());
            inFlight++;
            attempts.add(new Attempt(next, oldest));
        }
        return Long.MAX_VALUE;
    }

    /** An attempt was answered for good: stored or refused. */
    void answered() {
        inFlight--;
        backoff.reset();
    }

    /** An attempt failed, and may succeed later. */
    void mustRetry(long now) {
        inFlight--;
        if (!recovering) {
            recovering = true;
            retryAtNanos = now + backoff.next().toNanos();
            // A batch has one deadline, which later messages should not inherit through a long outage.
            closeOpenBatch();
        }
    }

    boolean hasDoubt() {
        return batches().anyMatch(PendingBatch::inDoubt);
    }

    /** The batch will never be stored. While it is awaited, neither can those after it have been. */
    void ruleOutFrom(PendingBatch refused) {
        batches().dropWhile(batch -> !batch.equals(refused)).forEach(PendingBatch::ruledOut);
    }

    private Stream<PendingBatch> batches() {
        return Stream.concat(sent.stream(), unsent.stream());
    }

    /** False if the batch was settled before. */
    boolean remove(PendingBatch batch) {
        batch.close();
        return sent.remove(batch) || unsent.remove(batch);
    }
}
