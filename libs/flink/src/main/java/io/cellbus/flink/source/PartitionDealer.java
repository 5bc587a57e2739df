package io.cellbus.flink.source;

import io.cellbus.api.v1.PartitionStatus;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicStatus;
import io.cellbus.client.Cellbus;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Finds a topic's partitions, and deals them out to the readers. For the coordinator's thread. */
final class PartitionDealer implements SplitEnumerator<PartitionSplit, PartitionDealer.State> {
    /** Tells a reader that it has all its splits for now. */
    record Dealt() implements SourceEvent {}

    /** @param known how many partitions have been found */
    record State(int known, List<PartitionSplit> waiting) {
        static final State FRESH = new State(0, List.of());

        void write(DataOutput out) throws IOException {
            out.writeInt(known);
            out.writeInt(waiting.size());
            for (PartitionSplit split : waiting) {
                split.write(out);
            }
        }

        static State read(DataInput in) throws IOException {
            int known = in.readInt();
            List<PartitionSplit> waiting = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                waiting.add(PartitionSplit.read(in));
            }
            return new State(known, waiting);
        }
    }

    private final TopicScan scan;
    private final SplitEnumeratorContext<PartitionSplit> context;
    private final Cellbus cellbus;
    private final List<PartitionSplit> waiting;
    private int known;

    PartitionDealer(TopicScan scan, SplitEnumeratorContext<PartitionSplit> context, State state) {
        this.scan = scan;
        this.context = context;
        this.cellbus = scan.address().connect();
        this.waiting = new ArrayList<>(state.waiting);
        this.known = state.known;
    }

    @Override
    public void start() {
        Callable<Topic> describe = () -> scan.address().describe(cellbus).get();
        if (!scan.bounded()) {
            context.callAsync(describe, this::found, 0, scan.discoveryInterval().toMillis());
        } else if (known == 0) {
            context.callAsync(describe, this::found);
        }
    }

    private void found(Topic topic, @Nullable Throwable failure) {
        if (failure != null) {
            throw new FlinkRuntimeException(
                    "Cannot list the partitions of " + scan.address().topic() + ".", failure);
        }
        TopicStatus status = topic.getStatus();
        if (status.getPartitionsCount() <= known) {
            return;
        }
        for (PartitionStatus partition : status.getPartitionsList()) {
            if (partition.getPartition() >= known) {
                // All that a later partition holds came after the start.
                long first = scan.latest() ? partition.getEndOffset() : partition.getStartOffset();
                waiting.add(new PartitionSplit(
                        partition.getPartition(),
                        status.getIncarnation(),
                        0,
                        known == 0 ? first : 0,
                        scan.bounded() ? partition.getEndOffset() : PartitionSplit.ENDLESS));
            }
        }
        known = status.getPartitionsCount();
        context.registeredReaders().keySet().forEach(this::addReader);
    }

    @Override
    public void addReader(int subtask) {
        if (known == 0) {
            return;
        }
        List<PartitionSplit> own = waiting.stream()
                .filter(split -> split.partition() % context.currentParallelism() == subtask)
                .toList();
        if (!own.isEmpty()) {
            // All at once, so that none runs the watermark ahead of the others.
            context.assignSplits(new SplitsAssignment<>(Map.of(subtask, own)));
            waiting.removeAll(own);
        }
        if (scan.bounded()) {
            context.signalNoMoreSplits(subtask);
        } else {
            context.sendEventToSourceReader(subtask, new Dealt());
        }
    }

    @Override
    public void addSplitsBack(List<PartitionSplit> splits, int subtask) {
        waiting.addAll(splits);
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        // Readers do not ask.
    }

    @Override
    public State snapshotState(long checkpointId) {
        return new State(known, List.copyOf(waiting));
    }

    @Override
    public void close() {
        cellbus.close();
    }
}
