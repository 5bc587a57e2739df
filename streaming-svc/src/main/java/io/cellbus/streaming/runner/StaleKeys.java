package io.cellbus.streaming.runner;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.QueryNotes;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.Work;
import io.cellbus.streaming.input.Lot;
import io.cellbus.streaming.input.Source;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Reads the topic of an updating result, and deletes each key that the query's earlier runs wrote there. */
final class StaleKeys implements Work {
    /** Beyond this it forgets the keys that it has deleted, and may delete one twice. */
    private static final int REMEMBERED_BYTES = 8 * Limits.MIB;

    private static final int ENTRY_BYTES = 96;

    private final SavedQuery query;
    private final StepOutput output;
    private final Runnable check;
    private final Set<ByteString> deleted = new HashSet<>();
    private long deletedBytes;

    StaleKeys(SavedQuery query, Runnable check) {
        this.query = query;
        this.output = new StepOutput(query, bytes -> {});
        this.check = check;
    }

    Source source() {
        return new Source(
                TopicPosition.newBuilder().setTopic(query.spec().getInto()).build(), false, 0, false);
    }

    @Override
    public long take(Lot lot, BooleanSupplier enough) {
        LeaseKey writer = ResourceWorkers.Assignment.of(query.resource()).key();
        return lot.forEachBatch(
                stored -> {
                    // Compaction keeps a batch's producer.
                    Batch batch = Batch.parse(stored.getData());
                    if (Outbox.isSentBy(writer, query.spec().getInto(), batch)) {
                        deleteKeysOf(batch);
                    }
                },
                enough);
    }

    private void deleteKeysOf(Batch batch) {
        for (RecordReader record = batch.reader(); record.next(); ) {
            if (record.has(Field.KEY) && !record.isTombstone()) {
                Region key = new Region(record.array(), record.start(Field.KEY), record.length(Field.KEY));
                if (deleted.add(ByteString.copyFrom(key.toByteBuffer()))) {
                    output.delete(key);
                    deletedBytes += key.length() + ENTRY_BYTES;
                }
            }
            if (deletedBytes > REMEMBERED_BYTES) {
                deleted.clear();
                deletedBytes = 0;
            }
        }
    }

    @Override
    public long outputBytes() {
        return output.bytes();
    }

    @Override
    public List<Outbox.Parcel> takeOutput() {
        return output.take();
    }

    @Override
    public String refusedTopic() {
        return output.refusedTopic();
    }

    /** It has no state to keep: after a crash it starts over. */
    @Override
    public void save(OutputStream out, boolean whole) {}

    @Override
    public ByteString notes(List<TopicPosition> positions) {
        return QueryNotes.getDefaultInstance().toByteString();
    }

    @Override
    public void check() {
        check.run();
    }
}
