package io.cellbus.engine.flow;

import io.cellbus.api.Message;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.sink.FinalRows;
import io.cellbus.engine.sink.Output;
import io.cellbus.engine.sink.Rejection;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a plan on messages in memory, for the tests of the engine and of the planner. For one thread. */
public final class Driver {
    /** So late that no event time is ahead of it. */
    private static final long PUBLISH_MILLIS =
            Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

    private final Plan plan;
    private final Budget budget;
    private final @Nullable Executor helpers;
    private final Recorder recorder = new Recorder();
    private final List<List<Long>> nextOffsets = new ArrayList<>();
    private final List<byte[]> saves = new ArrayList<>();
    private Dataflow flow;
    private int chunkMessages = Dataflow.CHUNK_MESSAGES;

    public Driver(Plan plan) {
        this(plan, Budget.unlimited(), null);
    }

    /** Each stream has one partition, until it is given more. */
    public Driver(Plan plan, Budget budget, @Nullable Executor helpers) {
        this.plan = plan;
        this.budget = budget;
        this.helpers = helpers;
        this.flow = new Dataflow(plan, budget, recorder, helpers, true);
        for (int source = 0; source < plan.getSourcesCount(); source++) {
            nextOffsets.add(new ArrayList<>());
            cover(source, 1);
        }
        flow.start();
    }

    public Dataflow flow() {
        return flow;
    }

    public Driver chunksOf(int messages) {
        chunkMessages = messages;
        return this;
    }

    public Driver partitions(String stream, int count) {
        sourcesOf(stream).forEach(source -> cover(source, count));
        return this;
    }

    private IntStream sourcesOf(String stream) {
        return IntStream.range(0, plan.getSourcesCount())
                .filter(source -> plan.getSources(source).getStream().equalsIgnoreCase(stream));
    }

    private void cover(int source, int partitions) {
        List<Long> offsets = nextOffsets.get(source);
        while (offsets.size() < partitions) {
            offsets.add(0L);
        }
        flow.setPartitions(source, partitions);
    }

    public Driver send(String stream, String... json) {
        return send(
                stream, 0, PUBLISH_MILLIS, Stream.of(json).map(Message::json).toList());
    }

    /** Sends one batch. A stream that the plan does not read takes it to no effect. */
    public Driver send(String stream, int partition, long publishMillis, List<Message> messages) {
        if (!messages.isEmpty()) {
            BatchBuilder records = new BatchBuilder(0);
            messages.forEach(records::add);
            Batch batch = records.build(Codec.NONE, Producer.NONE);
            sourcesOf(stream).forEach(source -> run(source, partition, publishMillis, batch));
        }
        return this;
    }

    private void run(int source, int partition, long publishMillis, Batch batch) {
        cover(source, partition + 1);
        long first = nextOffsets.get(source).get(partition);
        StoredBatch stored = StoredBatch.newBuilder()
                .setFirstOffset(first)
                .setPublishTimeMillis(publishMillis)
                .setData(batch.bytes().toByteString())
                .build();
        try (Feed feed = flow.feed(source, partition, List.of(stored), first, Long.MAX_VALUE, chunkMessages)) {
            while (feed.next()) {
                nextOffsets.get(source).set(partition, feed.position());
            }
        }
    }

    /** Makes every partition idle, and moves the clock. */
    public Driver idle(long now) {
        for (int source = 0; source < nextOffsets.size(); source++) {
            for (int partition = 0; partition < nextOffsets.get(source).size(); partition++) {
                flow.setIdle(source, partition, true);
            }
        }
        flow.advanceClock(now);
        return this;
    }

    public Driver finish() {
        flow.finish();
        return this;
    }

    /** Saves, and goes on with a new dataflow that is loaded from the saves. */
    public Driver restore(boolean whole) {
        try {
            ByteArrayOutputStream saved = new ByteArrayOutputStream();
            flow.save(saved, whole);
            if (whole) {
                saves.clear();
            }
            saves.add(saved.toByteArray());
            budget.refund(budget.used());
            flow = new Dataflow(plan, budget, recorder, helpers, true);
            for (byte[] save : saves) {
                flow.load(new ByteArrayInputStream(save));
            }
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The messages since the last call: a row, a key and a row after a space, or a tombstone's key. */
    public List<String> take() {
        List<String> taken = List.copyOf(recorder.messages);
        recorder.messages.clear();
        return taken;
    }

    /** What the result holds now. */
    public List<String> rows() {
        return recorder.rows.rows();
    }

    public List<Rejection> rejections() {
        return List.copyOf(recorder.rejections);
    }

    private static final class Recorder implements Output {
        final List<String> messages = new ArrayList<>();
        final List<Rejection> rejections = new ArrayList<>();
        final FinalRows rows = new FinalRows(0);

        @Override
        public void append(byte[] array, int start, int length) {
            messages.add(textOf(new Region(array, start, length)));
            rows.append(array, start, length);
        }

        @Override
        public void upsert(Region key, Region json) {
            messages.add(textOf(key) + " " + textOf(json));
            rows.upsert(key, json);
        }

        @Override
        public void delete(Region key) {
            messages.add(textOf(key));
            rows.delete(key);
        }

        @Override
        public void reject(Rejection rejection) {
            rejections.add(rejection);
        }

        private static String textOf(Region bytes) {
            return bytes.toByteString().toStringUtf8();
        }
    }
}
