package io.cellbus.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A topic in memory that keeps the cell's rules for producer sequences. */
final class ModelTopic {
    private record ProducerInPartition(long id, int partition) {}

    private final List<List<Message>> logs = new ArrayList<>();
    private final List<Message> arrivals = new ArrayList<>();
    private final Map<ProducerInPartition, TreeMap<Long, Integer>> firstOffsets = new HashMap<>();

    ModelTopic(int partitions) {
        growTo(partitions);
    }

    synchronized void growTo(int partitions) {
        while (logs.size() < partitions) {
            logs.add(new ArrayList<>());
        }
    }

    int partitions() {
        return logs.size();
    }

    synchronized List<Message> log(int partition) {
        return List.copyOf(logs.get(partition));
    }

    /** The messages of all partitions, in the order that they were stored. */
    synchronized List<Message> arrivals() {
        return List.copyOf(arrivals);
    }

    synchronized List<String> texts() {
        return logs.stream().flatMap(List::stream).map(Message::payloadText).toList();
    }

    synchronized AppendResult append(BatchAppend append) {
        AppendResult.Builder result = AppendResult.newBuilder().setTag(append.getTag());
        Batch batch = Batch.parse(append.getBatch());
        Producer producer = batch.producer();
        TreeMap<Long, Integer> stored = firstOffsets.computeIfAbsent(
                new ProducerInPartition(producer.id(), append.getPartition()), key -> new TreeMap<>());
        if (stored.containsKey(producer.sequence())) {
            return result.setFirstOffset(stored.get(producer.sequence())).build();
        }
        if (append.getPartitionCount() != partitions()) {
            return refused(append, Reason.PARTITIONS_CHANGED);
        }
        long next = stored.isEmpty() ? 0 : stored.lastKey() + 1;
        if (producer.sequence() != Math.max(next, append.getOldestPendingSequence())) {
            return refused(append, Reason.OUT_OF_SEQUENCE);
        }
        List<Message> log = logs.get(append.getPartition());
        stored.put(producer.sequence(), log.size());
        result.setFirstOffset(log.size());
        for (RecordReader records = batch.reader(); records.next(); ) {
            Message message = records.toMessage();
            assertThat(Partitioner.partitionOf(message, partitions())).isIn(append.getPartition(), Partitioner.ANY);
            log.add(message);
            arrivals.add(message);
        }
        return result.build();
    }

    static AppendResult refused(BatchAppend append, Reason reason) {
        return AppendResult.newBuilder()
                .setTag(append.getTag())
                .setProblem(reason.because("Refused as " + reason + ".").problem())
                .build();
    }
}
