package io.cellbus.bench.sql;

import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.bench.driver.Party;
import io.cellbus.bench.driver.Tally;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.flow.Dataflow;
import io.cellbus.engine.flow.Feed;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.sql.query.QueryPlanner;
import io.cellbus.sql.query.StreamColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Cellbus's planner and engine, on batches in memory. The plan is a continuous one, with watermarks. */
public final class EngineRunner implements SqlRunner {
    /** About the 8 MB that a query reads of a partition at once. */
    private static final int BLOCKS_PER_FEED = 32;

    private final ExecutorService helpers =
            Executors.newFixedThreadPool(Math.max(1, Runtime.getRuntime().availableProcessors() - 1));
    private final List<StoredBatch> blocks = new ArrayList<>();

    private record Counting(Tally tally) implements Output {
        @Override
        public void append(byte[] array, int start, int length) {
            tally.add(array, start, length);
        }

        @Override
        public void upsert(Region key, Region json) {
            throw new IllegalStateException("None of the queries has an updating result.");
        }

        @Override
        public void delete(Region key) {
            upsert(key, key);
        }

        @Override
        public void reject(Rejection rejection) {
            throw new IllegalStateException(rejection.describe());
        }
    }

    @Override
    public String version() {
        return Party.commit();
    }

    @Override
    public double rate(BidQuery query, int count, Tally expected) {
        while (blocks.size() < count / Bids.BLOCK) {
            blocks.add(block(blocks.size()));
        }
        Tally rows = new Tally(0);
        Dataflow flow = new Dataflow(plan(query), Budget.unlimited(), new Counting(rows), helpers, false);
        flow.setPartitions(0, Bids.PARTITIONS);
        int untimed = Bids.firstTimed(count);
        feed(flow, 0, untimed / Bids.BLOCK);
        long start = System.nanoTime();
        feed(flow, untimed / Bids.BLOCK, count / Bids.BLOCK);
        flow.finish();
        long nanos = System.nanoTime() - start;
        rows.requireSameAs(expected);
        return (count - untimed) * 1e9 / nanos;
    }

    private static StoredBatch block(int index) {
        BatchBuilder records = new BatchBuilder(0);
        for (int i = 0; i < Bids.BLOCK; i++) {
            records.add(Message.of(Form.JSON, UnsafeByteOperations.unsafeWrap(Bids.json(index * Bids.BLOCK + i))));
        }
        return StoredBatch.newBuilder()
                .setFirstOffset((long) index / Bids.PARTITIONS * Bids.BLOCK)
                .setPublishTimeMillis(Bids.get(index * Bids.BLOCK).millis())
                .setData(records.build(Codec.NONE, Producer.NONE)
                        .compact()
                        .bytes()
                        .toByteString())
                .build();
    }

    private static Plan plan(BidQuery query) {
        StreamSource.Builder bids = StreamSource.newBuilder()
                .setStream("bids")
                .setTopic("bids")
                .setLateness(TimeUnit.SECONDS.toMicros(5))
                .setMaxAhead(TimeUnit.MINUTES.toMicros(15));
        Bids.columns()
                .forEach(column ->
                        bids.addColumns(StreamColumns.compile(column.getName(), column.getType(), column.getPath())));
        bids.setEventTime(bids.getColumnsCount() - 1);
        return QueryPlanner.plan(query.sql, _ -> bids.build(), false).plan();
    }

    private void feed(Dataflow flow, int from, int until) {
        int stride = BLOCKS_PER_FEED * Bids.PARTITIONS;
        for (int first = from; first < until; first += stride) {
            for (int partition = 0; partition < Bids.PARTITIONS; partition++) {
                List<StoredBatch> batches = new ArrayList<>();
                for (int block = first + partition; block < Math.min(until, first + stride); block += Bids.PARTITIONS) {
                    batches.add(blocks.get(block));
                }
                try (Feed feed = flow.feed(0, partition, batches, 0, Long.MAX_VALUE, Dataflow.CHUNK_MESSAGES)) {
                    while (feed.next()) {
                        // Each turn runs a chunk.
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        helpers.close();
    }
}
