package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.platform.lease.LeaseKey;
import java.util.UUID;

/** A row of the batch table. */
record BatchRow(
        LeaseKey partition,
        long firstOffset,
        int count,
        long epoch,
        long timeMillis,
        Producer producer,
        IdList ids,
        Location location) {

    sealed interface Location {
        int size();
    }

    record Inline(Region bytes) implements Location {
        @Override
        public int size() {
            return bytes.length();
        }
    }

    record InObject(UUID object, int offset, int size) implements Location {}

    long endOffset() {
        return firstOffset + count;
    }
}
