package io.cellbus.streaming.runner;

import com.google.protobuf.ByteString;
import io.cellbus.api.stored.QueryCounts;
import io.cellbus.api.stored.QueryNotes;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.engine.flow.Counters;
import io.cellbus.engine.flow.Dataflow;
import io.cellbus.engine.flow.Feed;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.Work;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A saved query's dataflow, as a {@link StepLoop} runs it. */
final class QueryWork extends FlowProcessor implements Work {
    private final StepOutput output;
    private final Allowance allowance;
    private final Chunking chunking;
    private final QueryNotes beginning;

    private final OutputGuard guard;

    private QueryWork(Dataflow flow, StepOutput output, OutputGuard guard, QueryNotes beginning) {
        super(flow);
        this.output = output;
        this.guard = guard;
        this.allowance = guard.allowance;
        this.chunking = guard.chunking;
        this.beginning = beginning;
    }

    static QueryWork of(
            SavedQuery query,
            QueryNotes beginning,
            Allowance allowance,
            Chunking chunking,
            @Nullable Executor helpers) {
        OutputGuard guard = new OutputGuard(allowance, chunking, query.spec().getMaxStateBytes());
        StepOutput output = new StepOutput(query, guard::grewTo);
        return new QueryWork(
                new Dataflow(query.plan(), allowance.budget(), output, helpers, true), output, guard, beginning);
    }

    @Override
    int chunkMessages() {
        return chunking.messagesAfter(flow.counters().read());
    }

    @Override
    boolean runChunk(Feed from) {
        guard.beginChunk(flow.counters().read());
        long before = output.bytes();
        boolean ran = from.next();
        chunking.gave(output.bytes() - before);
        return ran;
    }

    @Override
    public long outputBytes() {
        return output.bytes();
    }

    @Override
    public List<Outbox.Parcel> takeOutput() {
        return output.take();
    }

    @Override
    public String refusedTopic() {
        return output.refusedTopic();
    }

    @Override
    public void save(OutputStream out, boolean whole) throws IOException {
        flow.save(out, whole);
    }

    @Override
    public void check() {
        allowance.check();
        allowance.trim();
    }

    @Override
    public void sent() {
        if (!output.isLarge()) {
            allowance.holdOutput(0);
        }
    }

    @Override
    public ByteString notes(List<TopicPosition> positions) {
        Counters counted = flow.counters();
        QueryCounts before = beginning.getInherited();
        QueryNotes.Builder notes = beginning.toBuilder()
                .setCounts(QueryCounts.newBuilder()
                        .setRead(before.getRead() + counted.read())
                        .setWritten(before.getWritten() + counted.written())
                        .setLate(before.getLate() + counted.late())
                        .setUndecodable(before.getUndecodable() + counted.undecodable())
                        .setAhead(before.getAhead() + counted.ahead())
                        .setFailed(before.getFailed() + counted.failed())
                        .setRefused(before.getRefused() + counted.refused()))
                .setStateBytes(allowance.budget().used())
                .setWatermark(flow.watermark())
                .clearPartitionWatermarks();
        for (int source = 0; source < positions.size(); source++) {
            for (int partition = 0; partition < positions.get(source).getPartitionsCount(); partition++) {
                notes.addPartitionWatermarks(
                        partition < partitionsOf(source) ? flow.watermark(source, partition) : Long.MIN_VALUE);
            }
        }
        return notes.build().toByteString();
    }
}
