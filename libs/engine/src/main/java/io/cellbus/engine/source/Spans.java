package io.cellbus.engine.source;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.expr.value.Times;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Cuts a run of stored batches into spans, and decompresses each when it comes to it. For one thread at a time. */
public final class Spans {
    private record Stored(Batch batch, long firstOffset, long publishTime) {}

    private final Deque<Stored> batches = new ArrayDeque<>();
    private final int partition;
    private final long from;
    private final long until;
    private final int spanMessages;
    private long messages;
    private long bytes;
    private @Nullable RecordReader reader;

    /** It takes the offsets from the first, up to and without the second. */
    public Spans(int partition, long from, long until, int spanMessages) {
        this.partition = partition;
        this.from = from;
        this.until = until;
        this.spanMessages = spanMessages;
    }

    public void add(StoredBatch stored) {
        Batch batch = Batch.parse(stored.getData());
        batches.add(new Stored(batch, stored.getFirstOffset(), stored.getPublishTimeMillis() * Times.MILLISECOND));
        messages += batch.count();
        bytes += batch.recordBytes();
    }

    /** At most so many are left. */
    public long messages() {
        return messages;
    }

    /** Of the records that were added, decompressed. */
    public long bytes() {
        return bytes;
    }

    public boolean hasMore() {
        return messages > 0 && !batches.isEmpty();
    }

    /** Null if none of the remaining messages is in range. */
    public @Nullable Span next() {
        Span span = null;
        while (hasMore()) {
            Stored stored = batches.getFirst();
            RecordReader record = reader == null ? stored.batch().reader() : reader;
            reader = record;
            while (messages > 0 && record.next()) {
                long offset = stored.firstOffset() + record.offsetDelta();
                if (offset >= from && offset < until) {
                    span = span == null ? new Span(partition, (int) Math.min(spanMessages, messages)) : span;
                    span.add(record, offset, stored.publishTime());
                }
                messages = offset < until ? messages - 1 : 0;
                if (span != null && span.isFull()) {
                    return span;
                }
            }
            batches.removeFirst();
            reader = null;
        }
        return span;
    }
}
