package io.cellbus.engine.sink;

import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Region;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers a query's output in order, as batches of about a megabyte or one large message. For one thread. */
public final class BatchOutput implements Output {
    private static final int BATCH_BYTES = Limits.MIB;

    private final Batches results = new Batches();
    private final Batches rejected = new Batches();

    /** Of the records that have yet to be taken. */
    public long bytes() {
        return results.bytes() + rejected.bytes();
    }

    public List<BatchBuilder> takeResults() {
        return results.take();
    }

    public List<BatchBuilder> takeRejected() {
        return rejected.take();
    }

    @Override
    public void append(byte[] array, int start, int length) {
        results.roomFor(length).addJson(array, start, length);
    }

    @Override
    public void upsert(Region key, Region json) {
        results.add(Message.of(Form.JSON, json.toByteString()).withKey(key.toByteString()));
    }

    @Override
    public void delete(Region key) {
        results.add(Message.tombstone(key.toByteString()));
    }

    @Override
    public void reject(Rejection rejection) {
        rejected.add(rejection.marked());
    }

    private static final class Batches {
        /** Room for a record's mask and lengths. */
        private static final int SPARE_BYTES = 64;

        private List<BatchBuilder> all = new ArrayList<>();
        private @Nullable BatchBuilder open;
        private long closedBytes;

        long bytes() {
            return closedBytes + (open == null ? 0 : open.recordBytes());
        }

        void add(Message message) {
            roomFor(message.payload().size()).add(message);
        }

        BatchBuilder roomFor(int payloadBytes) {
            if (open == null || open.recordBytes() + payloadBytes > BATCH_BYTES) {
                closedBytes = bytes();
                int expectedBytes = open == null ? payloadBytes : Math.max(payloadBytes, BATCH_BYTES);
                open = new BatchBuilder(expectedBytes + SPARE_BYTES, Limits.DEAD_LETTER_HEADERS_BYTES);
                all.add(open);
            }
            return open;
        }

        List<BatchBuilder> take() {
            List<BatchBuilder> taken = all;
            all = new ArrayList<>();
            open = null;
            closedBytes = 0;
            return taken;
        }
    }
}
