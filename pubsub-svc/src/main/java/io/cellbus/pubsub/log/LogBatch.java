package io.cellbus.pubsub.log;

import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.pubsub.segment.PlacedBatch;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the log that holds one batch, or none. Any of its offsets may lack a message. It is decoded only when
 * someone wants part of it. For one thread at a time.
 */
public final class LogBatch {
    private static final int OBJECT_OVERHEAD_BYTES = 300;

    private final long firstOffset;
    private final long endOffset;
    private final @Nullable PlacedBatch placed;
    private final boolean removed;
    private @Nullable Index index;

    private static final class Index {
        final byte[] array;

        /** Where each record starts in the decompressed bytes, and where the last one ends. */
        final int[] starts;

        /** Each record's offset less the first; empty if the batch has no gaps. */
        final int[] deltas;

        Index(Batch batch, boolean gapped) {
            RecordReader reader = batch.reader();
            array = reader.array();
            starts = new int[batch.count() + 1];
            deltas = new int[gapped ? batch.count() : 0];
            for (int i = 0; reader.next(); i++) {
                starts[i] = reader.recordStart();
                starts[i + 1] = reader.recordEnd();
                if (gapped) {
                    deltas[i] = reader.offsetDelta();
                }
            }
        }
    }

    /** For a batch with no gaps. */
    public LogBatch(long firstOffset, long epoch, long timeMillis, Batch batch) {
        this(
                new PlacedBatch(firstOffset, firstOffset + batch.count(), epoch, timeMillis, batch),
                firstOffset + batch.count());
    }

    /** The offsets from the batch's end up to {@code endOffset} have no messages. */
    public LogBatch(PlacedBatch placed, long endOffset) {
        this(placed.firstOffset(), endOffset, placed, false);
    }

    private LogBatch(long firstOffset, long endOffset, @Nullable PlacedBatch placed, boolean removed) {
        this.firstOffset = firstOffset;
        this.endOffset = endOffset;
        this.placed = placed;
        this.removed = removed;
    }

    /** Offsets whose messages were compacted away, or erased by their key. */
    public static LogBatch gap(long firstOffset, long endOffset) {
        return new LogBatch(firstOffset, endOffset, null, false);
    }

    /** Offsets before the partition's start. */
    public static LogBatch removed(long firstOffset, long startOffset) {
        return new LogBatch(firstOffset, startOffset, null, true);
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long endOffset() {
        return endOffset;
    }

    /** 0 if it is empty. */
    public long epoch() {
        return placed == null ? 0 : placed.epoch();
    }

    /** It must not be empty. */
    public long timeMillis() {
        return placed().timeMillis();
    }

    public boolean isEmpty() {
        return placed == null;
    }

    public boolean wasRemoved() {
        return removed;
    }

    /** Whether every offset has its message. */
    public boolean isDense() {
        return placed != null && endOffset - firstOffset == placed.batch().count();
    }

    /** Whether a message may have a delivery time or an expiry. */
    public boolean isTimed() {
        return placed != null && placed.batch().isTimed();
    }

    public Optional<Message> messageAt(long offset) {
        if (nextMessage(offset) != offset) {
            return Optional.empty();
        }
        RecordReader record = reader(offset, offset + 1);
        record.next();
        return Optional.of(record.toMessage());
    }

    public boolean holds(long offset) {
        return offset >= firstOffset && offset < endOffset;
    }

    /** The first offset from the given one on that has a message, or else the end. */
    public long nextMessage(long offset) {
        if (placed == null || offset >= placed.endOffset()) {
            return endOffset;
        }
        return isGapped() ? firstOffset + index().deltas[recordFrom(offset)] : offset;
    }

    /** Where the unbroken run of messages ends that has this offset. */
    public long runEnd(long offset) {
        if (!isGapped()) {
            return placed().endOffset();
        }
        // Within a run, a record's delta less its index is constant, and it only ever grows.
        int[] deltas = index().deltas;
        int inRun = recordFrom(offset);
        int skipped = deltas[inRun] - inRun;
        for (int after = deltas.length; after - inRun > 1; ) {
            int middle = (inRun + after) >>> 1;
            if (deltas[middle] - middle == skipped) {
                inRun = middle;
            } else {
                after = middle;
            }
        }
        return firstOffset + deltas[inRun] + 1;
    }

    /** The decompressed size of the records from {@code start} up to {@code end}. */
    public int bytesOf(long start, long end) {
        return start == firstOffset && end >= placed().endOffset()
                ? placed().batch().recordBytes()
                : records(start, end).length();
    }

    /** Its offset deltas count from the batch's first offset only if it starts there. */
    public RecordReader reader(long start, long end) {
        return new RecordReader(records(start, end));
    }

    private Region records(long start, long end) {
        Index decoded = index();
        int from = decoded.starts[recordFrom(start)];
        return new Region(decoded.array, from, decoded.starts[recordFrom(end)] - from);
    }

    /** The index of the first record at or after an offset. */
    private int recordFrom(long offset) {
        int delta = (int) (Math.min(offset, placed().endOffset()) - firstOffset);
        if (!isGapped()) {
            return delta;
        }
        int found = Arrays.binarySearch(index().deltas, delta);
        return found >= 0 ? found : -found - 1;
    }

    private boolean isGapped() {
        return placed().endOffset() - firstOffset != placed().batch().count();
    }

    private Index index() {
        if (index == null) {
            index = new Index(placed().batch(), isGapped());
        }
        return index;
    }

    /** It must not be empty. Any thread may call this. */
    public PlacedBatch placed() {
        return Objects.requireNonNull(placed);
    }

    public StoredBatch whole() {
        return stored(firstOffset, placed().batch());
    }

    /** A batch that holds the ranges: the stored bytes, unless most of those would be sent for nothing. */
    public StoredBatch holding(List<DeliveredRange> ranges) {
        int bytes = 0;
        for (DeliveredRange range : ranges) {
            bytes += bytesOf(range.getStart(), range.getEnd());
        }
        if (bytes >= placed().batch().recordBytes() / 2) {
            return whole();
        }
        BatchBuilder cut = new BatchBuilder(bytes + Long.BYTES * ranges.size());
        long next = ranges.getFirst().getStart();
        for (DeliveredRange range : ranges) {
            int gap = (int) (range.getStart() - next);
            for (RecordReader record = reader(range.getStart(), range.getEnd()); record.next(); gap = 0) {
                cut.add(record, gap);
            }
            next = range.getEnd();
        }
        return stored(ranges.getFirst().getStart(), cut.build(Codec.NONE, Producer.NONE));
    }

    private StoredBatch stored(long first, Batch bytes) {
        return StoredBatch.newBuilder()
                .setFirstOffset(first)
                .setEpoch(epoch())
                .setPublishTimeMillis(timeMillis())
                .setData(bytes.bytes().toByteString())
                .build();
    }

    int storedBytes() {
        return placed == null ? 0 : placed.batch().size();
    }

    /** The memory that this takes once decoded. */
    long weight() {
        if (placed == null) {
            return OBJECT_OVERHEAD_BYTES;
        }
        Batch batch = placed.batch();
        long decompressed = batch.codec() == Codec.NONE ? 0 : batch.recordBytes();
        return OBJECT_OVERHEAD_BYTES
                + batch.size()
                + decompressed
                + (isGapped() ? 2L : 1L) * Integer.BYTES * batch.count();
    }

    LogBatch compact() {
        return placed == null
                ? this
                : new LogBatch(
                        new PlacedBatch(
                                firstOffset,
                                placed.endOffset(),
                                placed.epoch(),
                                placed.timeMillis(),
                                placed.batch().compact()),
                        endOffset);
    }
}
