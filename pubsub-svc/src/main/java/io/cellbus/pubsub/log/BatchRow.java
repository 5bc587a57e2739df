package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import io.cellbus.platform.lease.LeaseKey;
import java.util.List;

/** A row of the batch table, as it is written. */
record BatchRow(
        LeaseKey partition,
        long firstOffset,
        int count,
        long epoch,
        long timeMillis,
        Producer producer,
        IdList ids,
        List<CheckedBatch.Scheduled> scheduled,
        int checksum,
        Location location) {

    long endOffset() {
        return firstOffset + count;
    }
}
