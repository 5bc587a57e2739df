package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.StoredBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch at its place in the log. It is decoded only when someone wants part of it. For one thread at a time. */
public final class LogBatch {
    private static final int OBJECT_OVERHEAD_BYTES = 300;

    private final long firstOffset;
    private final long epoch;
    private final long timeMillis;
    private final Batch batch;
    private @Nullable Index index;

    /** Where each record starts in the decompressed bytes, and where the last one ends. */
    private static final class Index {
        final byte[] array;
        final int[] starts;

        Index(Batch batch) {
            RecordReader reader = batch.reader();
            array = reader.array();
            starts = new int[batch.count() + 1];
            for (int i = 0; reader.next(); i++) {
                starts[i] = reader.recordStart();
                starts[i + 1] = reader.recordEnd();
            }
        }
    }

    public LogBatch(long firstOffset, long epoch, long timeMillis, Batch batch) {
        this.firstOffset = firstOffset;
        this.epoch = epoch;
        this.timeMillis = timeMillis;
        this.batch = batch;
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long endOffset() {
        return firstOffset + batch.count();
    }

    public long epoch() {
        return epoch;
    }

    public boolean holds(long offset) {
        return offset >= firstOffset && offset < endOffset();
    }

    /** The decompressed size of the records from {@code start} up to {@code end}. */
    public int bytesOf(long start, long end) {
        return start == firstOffset && end == endOffset()
                ? batch.recordBytes()
                : records(start, end).length();
    }

    public RecordReader reader(long start, long end) {
        return new RecordReader(records(start, end));
    }

    private Region records(long start, long end) {
        if (index == null) {
            index = new Index(batch);
        }
        int from = index.starts[(int) (start - firstOffset)];
        return new Region(index.array, from, index.starts[(int) (end - firstOffset)] - from);
    }

    public StoredBatch whole() {
        return stored(firstOffset, batch);
    }

    /** A batch that holds the ranges: the stored bytes, unless most of those would be sent for nothing. */
    public StoredBatch holding(List<DeliveredRange> ranges) {
        int bytes = 0;
        for (DeliveredRange range : ranges) {
            bytes += bytesOf(range.getStart(), range.getEnd());
        }
        if (bytes >= batch.recordBytes() / 2) {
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
                .setEpoch(epoch)
                .setPublishTimeMillis(timeMillis)
                .setData(bytes.bytes().toByteString())
                .build();
    }

    int storedBytes() {
        return batch.size();
    }

    /** The memory that this takes once decoded. */
    long weight() {
        long decompressed = batch.codec() == Codec.NONE ? 0 : batch.recordBytes();
        return OBJECT_OVERHEAD_BYTES + batch.size() + decompressed + (long) Integer.BYTES * batch.count();
    }

    LogBatch compact() {
        return new LogBatch(firstOffset, epoch, timeMillis, batch.compact());
    }
}
