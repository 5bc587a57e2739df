package io.cellbus.client;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Stored;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A batch from its first message to its outcome. It takes messages until it is closed, and only the event loop changes it after that,
 * so that may then encode it and report its outcome without the publisher's lock.
 */
final class PendingBatch {
    /** What a message's future and bookkeeping take, so that empty messages fill the buffer too. */
    private static final int BYTES_PER_WAITER = 32;

    private static final int SMALLEST_WORTH_COMPRESSING = 256;

    /** A batch's place among the publisher's, and when it began. One that takes over its messages inherits it. */
    record Age(long serial, long sinceNanos) {}

    /** Takes over a message and its waiter. */
    interface Heir {
        void take(Message message, Waiter waiter, int index);
    }

    private final Lane lane;
    private final Producer producer;
    private final Age age;
    private @Nullable BatchBuilder builder;
    private @Nullable Batch built;

    /** By position, the messages that broke the topic's schema; and the batch without them, which is then sent. */
    private final Map<Integer, CellbusException> excluded = new HashMap<>(0);

    private @Nullable Batch remainder;

    private Waiter[] waiters;
    private int[] indexes;
    private int count;
    private int scheduledCount;
    private int recordBytes;
    private boolean closed;
    private boolean inFlight;
    private boolean maybeStored;

    PendingBatch(Lane lane, Producer producer, Age age, int expectedBytes, int expectedCount) {
        this.lane = lane;
        this.producer = producer;
        this.age = age;
        this.builder = new BatchBuilder(expectedBytes);
        this.waiters = new Waiter[expectedCount];
        this.indexes = new int[expectedCount];
    }

    /** Returns the memory that the message takes, or throws and leaves the batch as it was. */
    int add(Message message, Waiter waiter, int index) {
        BatchBuilder records = Objects.requireNonNull(builder);
        records.add(message);
        if (count == waiters.length) {
            waiters = Arrays.copyOf(waiters, 2 * count);
            indexes = Arrays.copyOf(indexes, 2 * count);
        }
        waiters[count] = waiter;
        indexes[count++] = index;
        scheduledCount += message.timing().isScheduled() ? 1 : 0;
        int added = records.recordBytes() - recordBytes;
        recordBytes += added;
        return added + BYTES_PER_WAITER;
    }

    Lane lane() {
        return lane;
    }

    Age age() {
        return age;
    }

    long sequence() {
        return producer.sequence();
    }

    int count() {
        return count;
    }

    int scheduledCount() {
        return scheduledCount;
    }

    int recordBytes() {
        return recordBytes;
    }

    long memoryBytes() {
        return recordBytes + (long) count * BYTES_PER_WAITER;
    }

    boolean closed() {
        return closed;
    }

    void close() {
        closed = true;
    }

    void sent() {
        closed = true;
        inFlight = true;
    }

    void attemptFailed(Stored stored) {
        inFlight = false;
        maybeStored |= stored != Stored.NO;
    }

    /** The cell has said that the batch is not stored, and never will be. */
    void ruledOut() {
        maybeStored = false;
    }

    /** Whether an attempt ended with no word on what became of it. */
    boolean inDoubt() {
        return maybeStored;
    }

    /** What a failure must say, if the batch is given up now. */
    Stored storedIfGivenUp() {
        return maybeStored || inFlight ? Stored.UNKNOWN : Stored.NO;
    }

    /** Compresses and checksums on the first call only. */
    ByteString encode(Codec codec) {
        return (remainder == null ? build(codec) : remainder).bytes().toByteString();
    }

    /** Leaves out the messages that a refusal blames. False if it blames none or all, or an attempt may be stored. */
    boolean exclude(List<Outcome> outcomes) {
        if (maybeStored
                || outcomes.size() != count - excluded.size()
                || outcomes.stream().allMatch(Outcome::hasViolation)
                || outcomes.stream().noneMatch(Outcome::hasViolation)) {
            return false;
        }
        Batch whole = build(Codec.NONE);
        BatchBuilder rest = new BatchBuilder(recordBytes);
        Iterator<Outcome> next = outcomes.iterator();
        RecordReader record = whole.reader();
        for (int i = 0; record.next(); i++) {
            if (excluded.containsKey(i)) {
                continue;
            }
            Outcome outcome = next.next();
            if (outcome.hasViolation()) {
                excluded.put(i, Reason.SCHEMA_VIOLATION.because(outcome.getViolation()));
            } else {
                rest.add(record, 0);
            }
        }
        remainder = rest.build(whole.codec(), producer);
        return true;
    }

    private Batch build(Codec codec) {
        if (built == null) {
            built = Objects.requireNonNull(builder)
                    .build(recordBytes < SMALLEST_WORTH_COMPRESSING ? Codec.NONE : codec, producer);
            builder = null;
        }
        return built;
    }

    void handOver(Heir heir) {
        RecordReader records = build(Codec.NONE).reader();
        for (int i = 0; records.next(); i++) {
            heir.take(records.toMessage(), waiters[i], indexes[i]);
        }
    }

    /** Passes on the failure of each excluded message that nobody is watching. */
    void reportStored(AppendResult result, java.util.function.Consumer<CellbusException> unwatched) {
        boolean dense = result.getOffsetsCount() == 0;
        int at = 0;
        for (int i = 0; i < count; i++) {
            CellbusException violation = remainder == null ? null : excluded.get(i);
            if (violation != null) {
                waiters[i].failed(indexes[i], violation);
                if (!waiters[i].watched()) {
                    unwatched.accept(violation);
                }
                continue;
            }
            long offset = dense ? result.getFirstOffset() + at : result.getOffsets(at);
            int partition = result.getPartitionsCount() == 0 ? lane.partition() : result.getPartitions(at);
            waiters[i].stored(indexes[i], partition, offset, !dense && result.getDuplicates(at));
            at++;
        }
    }

    /** Returns how many of the messages nobody is watching. */
    int reportFailed(CellbusException failure) {
        int unwatched = 0;
        for (int i = 0; i < count; i++) {
            waiters[i].failed(indexes[i], failure);
            unwatched += waiters[i].watched() ? 0 : 1;
        }
        return unwatched;
    }
}
