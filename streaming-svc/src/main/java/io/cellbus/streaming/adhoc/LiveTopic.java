package io.cellbus.streaming.adhoc;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.v1.SqlFaults;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.platform.rpc.ServerStream;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.input.Lot;
import io.cellbus.streaming.input.Processor;
import io.cellbus.streaming.runner.Queries;
import io.cellbus.streaming.runner.Reading;
import java.util.function.BooleanSupplier;

/** Follows the topic that a saved query writes, for as long as the caller listens. For a thread that may wait. */
public final class LiveTopic implements Processor {
    private final Updates updates;
    private long undecodable;

    private LiveTopic(Updates updates) {
        this.updates = updates;
    }

    public static void run(Queries queries, SavedQuery query, long fromMillis, ServerStream<SqlUpdate> stream) {
        String workspace = query.resource().workspace();
        SourceStart start = await(queries.startOf(workspace, query.spec().getInto(), fromMillis));
        LiveTopic rows = new LiveTopic(new Updates(stream));
        try (Reading reading = queries.follow(workspace, query.spec().getInto(), start, rows)) {
            stream.ended().onSuccess(over -> reading.stop());
            rows.updates.sendColumns(query.plan());
            while (reading.advance(rows.updates::isFull)) {
                SqlFaults.Builder faults = SqlFaults.newBuilder().setUndecodable(rows.undecodable);
                rows.updates.send(faults.setLost(reading.lost()).build(), reading::rest);
            }
        }
    }

    @Override
    public long take(Lot lot, BooleanSupplier enough) {
        return lot.forEachBatch(batch -> take(batch, lot), enough);
    }

    private void take(StoredBatch batch, Lot lot) {
        for (RecordReader record = Batch.parse(batch.getData()).reader(); record.next(); ) {
            long offset = batch.getFirstOffset() + record.offsetDelta();
            if (offset >= lot.from() && offset < lot.until()) {
                take(record.toMessage(), lot.partition(), offset);
            }
        }
    }

    private void take(Message message, int partition, long offset) {
        String key = message.key() == null ? null : message.key().toStringUtf8();
        if (message.tombstone()) {
            updates.add(key, null);
        } else if (message.form() == Form.JSON) {
            updates.add(key, message.payload().toStringUtf8());
        } else {
            undecodable++;
            updates.warn(() -> "Partition " + partition + ", offset " + offset
                    + ": The message is not JSON, so the query did not write it.");
        }
    }
}
