package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Appends batches that their writer keeps on stable storage, such as in a checkpoint. Any process may append a batch
 * again, after any time, and each of its messages is stored once. For one thread.
 */
public final class DurableAppender {
    private final Cellbus cellbus;
    private final String topic;

    DurableAppender(Cellbus cellbus, String topic) {
        this.cellbus = cellbus;
        this.topic = topic;
    }

    /**
     * Deals the messages out to the topic's partitions, and waits until all are durable. After a failure, append the
     * same batch again before any later one of its producer. It throws UNAVAILABLE after two minutes of outage.
     *
     * @param batch names a {@link Producer#durable} producer, whose sequences rise from batch to batch
     * @param partitions how many the topic had when the batch was made; the same at every attempt
     */
    public void append(Batch batch, int partitions) {
        Blocking.refuseOnEventLoop("append");
        if (!batch.producer().isDurable() || partitions < 1) {
            throw Reason.INVALID_ARGUMENT.because("The batch needs a durable producer, and at least one partition.");
        }
        BitSet unstored = new BitSet();
        unstored.set(0, batch.count());
        // Every attempt passes through the same numbers of partitions, and so builds the same shares.
        for (int count = partitions; ; count = countAfter(count)) {
            for (Share share : send(deal(batch, unstored, count), batch.producer(), count)) {
                share.rows.forEach(unstored::clear);
            }
            if (unstored.isEmpty()) {
                return;
            }
        }
    }

    private static final class Share {
        final List<Integer> rows = new ArrayList<>();
        final BatchBuilder records = new BatchBuilder(0);
    }

    private static Map<Integer, Share> deal(Batch batch, BitSet rows, int partitions) {
        int forKeyless = Math.floorMod(batch.producer().id() + batch.producer().sequence(), partitions);
        Map<Integer, Share> shares = new HashMap<>();
        RecordReader record = batch.reader();
        for (int row = 0; record.next(); row++) {
            if (rows.get(row)) {
                int hashed = record.partitionAmong(partitions);
                Share share = shares.computeIfAbsent(hashed == Partitioner.ANY ? forKeyless : hashed, p -> new Share());
                share.rows.add(row);
                share.records.add(record, 0);
            }
        }
        return shares;
    }

    /** Returns the shares that are stored. The topic has outgrown the others, which never will be. */
    private List<Share> send(Map<Integer, Share> shares, Producer producer, int partitions) {
        // An id for each number of partitions, or a share that was refused would pass for stored once a later one is.
        Producer sender = Producer.durable(Math.max(1, producer.id() ^ ((long) partitions << 48)), producer.sequence());
        Map<Share, BatchAppend> unanswered = new LinkedHashMap<>();
        shares.forEach((partition, share) -> unanswered.put(
                share,
                BatchAppend.newBuilder()
                        .setTopic(topic)
                        .setPartition(partition)
                        .setPartitionCount(partitions)
                        .setBatch(share.records.build(Codec.LZ4, sender).bytes().toByteString())
                        .build()));
        List<Share> stored = new ArrayList<>();
        Backoff backoff = new Backoff();
        long deadline = System.nanoTime() + Cellbus.OUTAGE.toNanos();
        while (true) {
            Map<Share, CompletableFuture<AppendResult>> answers = new LinkedHashMap<>();
            unanswered.forEach((share, append) -> answers.put(share, cellbus.append(append)));
            answers.forEach((share, answer) -> {
                try {
                    Blocking.await(answer);
                    stored.add(share);
                    unanswered.remove(share);
                } catch (CellbusException e) {
                    if (e.reason() == Reason.PARTITIONS_CHANGED) {
                        unanswered.remove(share);
                    } else if (!e.reason().retryable() || System.nanoTime() - deadline > 0) {
                        throw e.withStored(Stored.UNKNOWN);
                    }
                }
            });
            if (unanswered.isEmpty()) {
                return stored;
            }
            Blocking.ended(new CompletableFuture<>(), backoff.next());
        }
    }

    private int countAfter(int partitions) {
        Topic now = Blocking.await(cellbus.callWithRetries(
                TopicRpcs.GET_TOPIC, GetRequest.newBuilder().setName(topic).build()));
        return now.getEarlierPartitionsList().stream()
                .filter(earlier -> earlier > partitions)
                .findFirst()
                .orElse(now.getPartitions());
    }
}
