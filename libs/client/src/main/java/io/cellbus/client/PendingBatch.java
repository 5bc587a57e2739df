package io.cellbus.client;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Stored;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A batch from its first message to its outcome. It takes messages until it is closed, and never changes after that,
 * so the event loop may then encode it and report its outcome without the publisher's lock.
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
    private Waiter[] waiters;
    private int[] indexes;
    private int count;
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
        return build(codec).bytes().toByteString();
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

    void reportStored(AppendResult result) {
        boolean dense = result.getOffsetsCount() == 0;
        for (int i = 0; i < count; i++) {
            long offset = dense ? result.getFirstOffset() + i : result.getOffsets(i);
            int partition = result.getPartitionsCount() == 0 ? lane.partition() : result.getPartitions(i);
            waiters[i].stored(indexes[i], partition, offset, !dense && result.getDuplicates(i));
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
