package io.cellbus.flink.source;

import com.google.protobuf.util.Durations;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Received;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;

/** Walks one partition's messages, while the next fetch is under way. For the reader's thread. */
final class PartitionCursor {
    private static final long WAIT_SECONDS = 20;

    private final Cellbus cellbus;
    private final String topic;
    private final PartitionSplit start;
    private CompletableFuture<FetchResponse> fetch;
    private Iterator<StoredBatch> batches = Collections.emptyIterator();
    private StoredBatch batch = StoredBatch.getDefaultInstance();
    private RecordReader records = new RecordReader(Region.of(new byte[0]));
    private long offset;
    private long epoch;

    /** Where the fetch that is under way begins. */
    private PartitionSplit fetching;

    PartitionCursor(Cellbus cellbus, String topic, PartitionSplit start) {
        this.cellbus = cellbus;
        this.topic = topic;
        this.start = start;
        this.offset = start.offset();
        this.epoch = start.epoch();
        this.fetching = start;
        this.fetch = fetchFrom(start);
    }

    private CompletableFuture<FetchResponse> fetchFrom(PartitionSplit from) {
        if (from.offset() >= from.endOffset()) {
            return CompletableFuture.completedFuture(FetchResponse.getDefaultInstance());
        }
        return cellbus.callWithRetries(
                TopicRpcs.FETCH,
                FetchRequest.newBuilder()
                        .setTopic(topic)
                        .setPartition(from.partition())
                        .setIncarnation(from.incarnation())
                        .setEpoch(from.epoch())
                        .setOffset(from.offset())
                        .setWait(Durations.fromSeconds(WAIT_SECONDS))
                        .build());
    }

    /** Ends when {@link #take} may be called. */
    CompletableFuture<?> fetched() {
        return fetch;
    }

    /** Takes in what was fetched, once the rest has been read. Returns how many messages were removed unread. */
    long take() {
        FetchResponse response = fetch.join();
        batches = response.getBatchesList().iterator();
        if (response.getNextOffset() > fetching.offset()) {
            fetching = at(response.getNextOffset(), lastEpoch(response));
        }
        fetch = fetchFrom(fetching);
        return response.getLost();
    }

    /** 0 if the response ends in a gap. */
    private static long lastEpoch(FetchResponse response) {
        if (response.getBatchesCount() == 0) {
            return 0;
        }
        StoredBatch last = response.getBatches(response.getBatchesCount() - 1);
        return last.getFirstOffset() + Batch.parse(last.getData()).count() == response.getNextOffset()
                ? last.getEpoch()
                : 0;
    }

    /** Moves to the next message, or returns false if all that was taken in has been read. */
    boolean next() {
        while (true) {
            while (records.next()) {
                long at = batch.getFirstOffset() + records.offsetDelta();
                if (at >= offset && at < start.endOffset()) {
                    offset = at + 1;
                    epoch = batch.getEpoch();
                    return true;
                }
            }
            if (!batches.hasNext()) {
                if (fetching.offset() > offset) {
                    offset = fetching.offset();
                    epoch = fetching.epoch();
                }
                return false;
            }
            batch = batches.next();
            records = Batch.parse(batch.getData()).reader();
        }
    }

    Received current() {
        Instant time = Instant.ofEpochMilli(batch.getPublishTimeMillis());
        return new Received(records.toMessage(), start.partition(), offset - 1, time, 0, null);
    }

    boolean isFinished() {
        return offset >= start.endOffset();
    }

    String splitId() {
        return start.splitId();
    }

    PartitionSplit rest() {
        return at(offset, epoch);
    }

    private PartitionSplit at(long nextOffset, long lastEpoch) {
        return new PartitionSplit(start.partition(), start.incarnation(), lastEpoch, nextOffset, start.endOffset());
    }
}
