package io.cellbus.flink.sink;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.Topic;
import io.cellbus.client.Cellbus;
import io.cellbus.flink.topic.TopicAddress;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Packs rows into batches for the next checkpoint. It sends none. */
final class HoldingWriter implements CommittingSinkWriter<RowData, HeldBatch> {
    private static final int BATCH_BYTES = 4 * Limits.MIB;
    private static final int BATCH_MESSAGES = 100_000;

    /** New at each start: a replay may differ, so it must never pass for a repeat of what was stored. */
    private final long producerId = new SecureRandom().nextLong(1, Long.MAX_VALUE);

    private final TopicAddress address;
    private final RowEncoder encoder;
    private final Cellbus cellbus;
    private final List<HeldBatch> held = new ArrayList<>();
    private BatchBuilder open = new BatchBuilder(0);
    private long sequence;

    /** It waits for the next row, which may replace its key at once. */
    private @Nullable Message tombstone;

    private volatile Topic topic;

    HoldingWriter(TopicAddress address, RowEncoder encoder) throws IOException {
        this.address = address;
        this.encoder = encoder;
        this.cellbus = address.connect();
        try {
            this.topic = address.describe(cellbus).get();
        } catch (ExecutionException | InterruptedException e) {
            cellbus.close();
            throw new IOException("Cannot write to the topic " + address.topic() + ".", e);
        }
    }

    @Override
    public void write(RowData row, Context context) throws IOException {
        Message message = encoder.encode(row);
        if (message.key() == null && topic.getCompacted()) {
            throw new IOException("The topic " + address.topic() + " is compacted, so the table needs a PRIMARY KEY.");
        }
        if (tombstone != null && Objects.equals(tombstone.key(), message.key())) {
            tombstone = null;
        }
        addTombstone();
        if (message.tombstone()) {
            tombstone = message;
        } else {
            add(message);
        }
    }

    private void addTombstone() {
        if (tombstone != null) {
            add(tombstone);
            tombstone = null;
        }
    }

    private void add(Message message) {
        open.add(message);
        if (open.recordBytes() >= BATCH_BYTES || open.count() >= BATCH_MESSAGES) {
            seal();
        }
    }

    @Override
    public void flush(boolean endOfInput) {
        addTombstone();
        seal();
    }

    private void seal() {
        if (open.count() > 0) {
            Batch batch = open.build(Codec.LZ4, Producer.durable(producerId, sequence++));
            held.add(new HeldBatch(batch.compact(), topic.getPartitions()));
            open = new BatchBuilder(0);
        }
    }

    @Override
    public Collection<HeldBatch> prepareCommit() {
        List<HeldBatch> batches = List.copyOf(held);
        held.clear();
        if (!batches.isEmpty()) {
            // An old number of partitions is safe, but has every batch refused once.
            CompletableFuture<?> unused = address.describe(cellbus).thenAccept(now -> topic = now);
        }
        return batches;
    }

    @Override
    public void close() {
        cellbus.close();
    }
}
