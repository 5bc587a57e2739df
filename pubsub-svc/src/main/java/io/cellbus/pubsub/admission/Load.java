package io.cellbus.pubsub.admission;

import io.cellbus.api.batch.Batch;
import java.util.List;

/**
 * What a publish weighs.
 *
 * @param bytes before compression
 */
record Load(long messages, long bytes, long storedBytes) {
    static Load of(List<Batch> batches) {
        long messages = 0;
        long bytes = 0;
        long storedBytes = 0;
        for (Batch batch : batches) {
            messages += batch.count();
            bytes += batch.recordBytes();
            storedBytes += batch.size();
        }
        return new Load(messages, bytes, storedBytes);
    }
}
