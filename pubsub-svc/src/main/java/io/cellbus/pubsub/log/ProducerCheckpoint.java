package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Producer;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.PartitionCheckpoint;

/** A partition's producers as of its last offloaded batch, which stands in for the rows that are truncated. */
public final class ProducerCheckpoint {
    private final Producers producers = new Producers();

    public ProducerCheckpoint(byte[] stored) {
        decode(stored).getProducersList().forEach(producers::restore);
    }

    static PartitionCheckpoint decode(byte[] stored) {
        return Frames.decode(PartitionCheckpoint.getDefaultInstance(), stored);
    }

    /** Takes in the next batch. */
    public void add(Producer producer, long firstOffset, long timeMillis) {
        producers.record(producer, 0, firstOffset, timeMillis, null);
    }

    public byte[] encode(long nowMillis) {
        producers.expire(nowMillis);
        return PartitionCheckpoint.newBuilder()
                .addAllProducers(producers.snapshot())
                .build()
                .toByteArray();
    }
}
