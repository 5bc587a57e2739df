package io.cellbus.flink.source;

import io.cellbus.client.Cellbus;
import io.cellbus.flink.topic.TopicAddress;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a subtask's partitions in turn, a fetch at a time. It has no thread besides Flink's and the client's. */
final class TopicReader implements SourceReader<RowData, PartitionSplit> {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);

    private final Cellbus cellbus;
    private final String topic;
    private final RowDecoder decoder;
    private final Counter lost;
    private final Map<String, PartitionCursor> cursors = new HashMap<>();

    /** Those whose fetch has ended. The client's event loop adds to it. */
    private final Queue<PartitionCursor> fetched = new ConcurrentLinkedQueue<>();

    /** Those with messages taken in. The first is being read. */
    private final Deque<PartitionCursor> readable = new ArrayDeque<>();

    /** The splits that watermark alignment holds back, and those of them that have messages taken in. */
    private final Set<String> paused = new HashSet<>();

    private final List<PartitionCursor> parked = new ArrayList<>();
    private volatile CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
    private boolean dealt;
    private boolean noMoreSplits;

    TopicReader(TopicAddress address, RowDecoder decoder, SourceReaderContext context) {
        this.cellbus = address.connect();
        this.topic = address.topic();
        this.decoder = decoder;
        this.lost = context.metricGroup().counter("numMessagesLost");
    }

    @Override
    public void start() {}

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException {
        // Renewed before looking for work, so that no wake-up is missed.
        if (readable.isEmpty() && available.isDone()) {
            available = new CompletableFuture<>();
        }
        PartitionCursor cursor = readable.isEmpty() ? takeFetched() : readable.getFirst();
        if (cursor == null) {
            if (dealt && cursors.isEmpty()) {
                // A reader with no partition would hold every window open.
                output.markIdle();
            }
            return noMoreSplits && cursors.isEmpty() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        if (!paused.isEmpty() && paused.contains(cursor.splitId())) {
            parked.add(readable.removeFirst());
        } else if (cursor.next()) {
            decoder.decode(cursor.current(), output.createOutputForSplit(cursor.splitId()));
        } else if (readable.removeFirst().isFinished()) {
            cursors.remove(cursor.splitId());
            output.releaseOutputForSplit(cursor.splitId());
        } else {
            awaitFetch(cursor);
        }
        return InputStatus.MORE_AVAILABLE;
    }

    private @Nullable PartitionCursor takeFetched() {
        PartitionCursor cursor = fetched.poll();
        if (cursor != null) {
            long removed = cursor.take();
            if (removed > 0) {
                lost.inc(removed);
                LOG.warn("{} messages in partition {} of {} were removed unread.", removed, cursor.splitId(), topic);
            }
            readable.add(cursor);
        }
        return cursor;
    }

    private void awaitFetch(PartitionCursor cursor) {
        CompletableFuture<?> unused = cursor.fetched().whenComplete((response, failure) -> {
            fetched.add(cursor);
            wake();
        });
    }

    private void wake() {
        available.complete(null);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        if (!readable.isEmpty() || !fetched.isEmpty()) {
            wake();
        }
        return available;
    }

    @Override
    public void addSplits(List<PartitionSplit> splits) {
        for (PartitionSplit split : splits) {
            PartitionCursor cursor = new PartitionCursor(cellbus, topic, split);
            cursors.put(split.splitId(), cursor);
            awaitFetch(cursor);
        }
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        paused.addAll(toPause);
        toResume.forEach(paused::remove);
        readable.addAll(parked);
        parked.clear();
        wake();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        dealt = true;
        wake();
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        wake();
    }

    @Override
    public List<PartitionSplit> snapshotState(long checkpointId) {
        return cursors.values().stream().map(PartitionCursor::rest).toList();
    }

    @Override
    public void close() {
        cellbus.close();
    }
}
