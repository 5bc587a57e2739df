package io.cellbus.streaming.runner;

import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.engine.flow.Dataflow;
import io.cellbus.engine.flow.Feed;
import io.cellbus.streaming.input.Lot;
import io.cellbus.streaming.input.Processor;
import io.cellbus.streaming.input.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Feeds a dataflow from an {@link InputReader}. */
class FlowProcessor implements Processor {
    final Dataflow flow;
    private final Map<Integer, Integer> partitions = new HashMap<>();
    private @Nullable Feed feed;
    private @Nullable Lot rest;

    FlowProcessor(Dataflow flow) {
        this.flow = flow;
    }

    static Source sourceOf(StreamSource stream, TopicPosition start, boolean resumed) {
        // Rounded up, as 0 is never.
        long idleMillis = stream.hasEventTime() ? Math.ceilDiv(stream.getIdleTimeout(), 1000) : 0;
        return new Source(start, stream.getTable(), idleMillis, resumed);
    }

    static TopicPosition positionOf(String topic, SourceStart start) {
        TopicPosition.Builder position =
                TopicPosition.newBuilder().setTopic(topic).setIncarnation(start.getIncarnation());
        start.getOffsetsList().forEach(offset -> position.addPartitionsBuilder().setOffset(offset));
        return position.build();
    }

    /** How many messages of a new lot run at a time. */
    int chunkMessages() {
        return Dataflow.CHUNK_MESSAGES;
    }

    /** Returns false if no chunk was left. */
    boolean runChunk(Feed from) {
        return from.next();
    }

    @Override
    public long take(Lot lot, BooleanSupplier enough) {
        Feed open = feed != null && lot.equals(rest) ? feed : reopen(lot);
        while (runChunk(open)) {
            if (open.position() < lot.until() && enough.getAsBoolean()) {
                rest = new Lot(lot.source(), lot.partition(), lot.batches(), open.position(), lot.until());
                return open.position();
            }
        }
        dropLot();
        return lot.until();
    }

    private Feed reopen(Lot lot) {
        dropLot();
        feed = flow.feed(lot.source(), lot.partition(), lot.batches(), lot.from(), lot.until(), chunkMessages());
        return feed;
    }

    @Override
    public void dropLot() {
        if (feed != null) {
            feed.close();
        }
        feed = null;
        rest = null;
    }

    @Override
    public void setPartitions(int source, int count) {
        flow.setPartitions(source, count);
        partitions.put(source, count);
    }

    final int partitionsOf(int source) {
        return partitions.getOrDefault(source, 0);
    }

    @Override
    public long watermark(int source, int partition) {
        return flow.watermark(source, partition);
    }

    @Override
    public void setIdle(int source, int partition, boolean idle) {
        flow.setIdle(source, partition, idle);
    }

    @Override
    public void advanceClock(long now) {
        flow.advanceClock(now);
    }

    @Override
    public long nextFlushTime() {
        return flow.nextFlushTime();
    }
}
