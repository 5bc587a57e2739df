package io.cellbus.pubsub.log;

import io.cellbus.api.v1.BatchAppend;
import java.util.List;

/**
 * Batches for one partition, which are stored together or not at all.
 *
 * @param partitionCount how many partitions their keys were hashed over
 * @param oldestPending the lowest sequence that their producer still awaits
 */
public record Append(int partition, int partitionCount, List<CheckedBatch> batches, long oldestPending) {

    public static Append of(BatchAppend sent, List<CheckedBatch> batches) {
        return new Append(sent.getPartition(), sent.getPartitionCount(), batches, sent.getOldestPendingSequence());
    }

    /** Its messages keep their delivery times, but get no rows in the schedule. */
    Append unscheduled() {
        return new Append(
                partition,
                partitionCount,
                batches.stream().map(CheckedBatch::unscheduled).toList(),
                oldestPending);
    }

    BatchAppend.Builder toProto(String topic) {
        BatchAppend.Builder append = BatchAppend.newBuilder()
                .setTopic(topic)
                .setPartition(partition)
                .setPartitionCount(partitionCount)
                .setOldestPendingSequence(oldestPending)
                .setBatch(batches.getFirst().batch().bytes().toByteString());
        batches.stream()
                .skip(1)
                .forEach(more -> append.addMoreBatches(more.batch().bytes().toByteString()));
        return append;
    }
}
