package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import io.cellbus.platform.lease.LeaseKey;

/** A row of the batch table, as it is written. */
record BatchRow(
        LeaseKey partition,
        long firstOffset,
        int count,
        long epoch,
        long timeMillis,
        Producer producer,
        IdList ids,
        int checksum,
        Location location) {

    long endOffset() {
        return firstOffset + count;
    }
}
