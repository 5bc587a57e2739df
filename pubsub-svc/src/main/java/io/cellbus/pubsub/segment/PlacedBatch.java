package io.cellbus.pubsub.segment;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.RecordReader;
import org.jspecify.annotations.Nullable;

/** A batch with what the server assigned to it. Its first and last offsets have records; others may not. */
public record PlacedBatch(long firstOffset, long endOffset, long epoch, long timeMillis, Batch batch) {
    public interface RecordFilter {
        boolean keeps(RecordReader record, long offset);
    }

    /** This very batch if it keeps all, null if it keeps none, and else one with gaps, not compressed. */
    public @Nullable PlacedBatch keeping(RecordFilter filter) {
        BatchBuilder kept = new BatchBuilder(batch.recordBytes());
        long first = firstOffset;
        long end = firstOffset;
        for (RecordReader record = batch.reader(); record.next(); ) {
            long offset = firstOffset + record.offsetDelta();
            if (filter.keeps(record, offset)) {
                if (kept.count() == 0) {
                    first = offset;
                    end = offset;
                }
                kept.add(record, (int) (offset - end));
                end = offset + 1;
            }
        }
        if (kept.count() == batch.count()) {
            return this;
        }
        return kept.count() == 0
                ? null
                : new PlacedBatch(first, end, epoch, timeMillis, kept.build(Codec.NONE, batch.producer()));
    }

    /** Without the records before an offset. */
    public @Nullable PlacedBatch from(long start) {
        return start <= firstOffset ? this : start >= endOffset ? null : keeping((record, offset) -> offset >= start);
    }

    PlacedBatch decompressed() {
        if (batch.codec() == Codec.NONE) {
            return this;
        }
        return new PlacedBatch(firstOffset, endOffset, epoch, timeMillis, batch.decompressed());
    }
}
