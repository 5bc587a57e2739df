package io.cellbus.engine.sink;

import com.google.common.base.Preconditions;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers a query's output as the records of batches. For one thread. */
public final class BatchOutput implements Output {
    /** @param partition {@link Partitioner#ANY} for messages that may go to any */
    public record Part(int partition, BatchBuilder records) {}

    private static final int PART_BYTES = Limits.MIB;

    private final Parts results = new Parts();
    private final Parts rejected = new Parts();

    /** Of the topics that take the results and the rejected messages. It must hold nothing. */
    public void setPartitions(int ofResults, int ofRejected) {
        Preconditions.checkState(bytes() == 0, "The output holds messages.");
        results.partitions = ofResults;
        rejected.partitions = ofRejected;
    }

    /** Of the records that have yet to be taken. */
    public long bytes() {
        return results.bytes + rejected.bytes;
    }

    /** Those of one partition are in order. */
    public List<Part> takeResults() {
        return results.take();
    }

    public List<Part> takeRejected() {
        return rejected.take();
    }

    @Override
    public void append(byte[] array, int start, int length) {
        BatchBuilder records = results.roomFor(Partitioner.ANY, length);
        int before = records.recordBytes();
        records.addJson(array, start, length);
        results.bytes += records.recordBytes() - before;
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

    private static final class Parts {
        private List<Part> parts = new ArrayList<>();

        /** The last part of each partition, after that of {@link Partitioner#ANY}. */
        private @Nullable BatchBuilder[] open = new BatchBuilder[0];

        private int partitions = 1;
        private long bytes;

        void add(Message message) {
            BatchBuilder records = roomFor(
                    Partitioner.partitionOf(message, partitions), message.payload().size());
            int before = records.recordBytes();
            records.add(message);
            bytes += records.recordBytes() - before;
        }

        BatchBuilder roomFor(int partition, int payloadBytes) {
            int index = partition - Partitioner.ANY;
            if (index >= open.length) {
                open = Arrays.copyOf(open, partitions + 1);
            }
            BatchBuilder last = open[index];
            if (last != null && last.recordBytes() + payloadBytes <= PART_BYTES) {
                return last;
            }
            int expectedBytes = (last == null ? payloadBytes : Math.max(payloadBytes, PART_BYTES)) + 64;
            BatchBuilder next = new BatchBuilder(expectedBytes, Limits.DEAD_LETTER_HEADERS_BYTES);
            open[index] = next;
            parts.add(new Part(partition, next));
            return next;
        }

        List<Part> take() {
            List<Part> taken = parts;
            parts = new ArrayList<>();
            open = new BatchBuilder[0];
            bytes = 0;
            return taken;
        }
    }
}
