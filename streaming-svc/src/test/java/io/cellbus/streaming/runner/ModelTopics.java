package io.cellbus.streaming.runner;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.Growth;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Futures;
import io.cellbus.platform.relay.Outlet;
import io.cellbus.streaming.input.Upstream;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** pubsub-svc as a query sees it. Calls are served only by {@link #serveOne}, in an order drawn from a seed. */
final class ModelTopics implements Upstream, Outlet {
    static final class Partition {
        final List<StoredBatch> batches = new ArrayList<>();
        final Map<Long, Integer> epochs = new HashMap<>();
        final Map<Long, Long> sequences = new HashMap<>();
        long start;
        long end;

        /** Its fetches get no answer. */
        boolean slow;
    }

    static final class Topic {
        final List<Partition> partitions = new ArrayList<>(List.of(new Partition()));
        final List<Growth> growths = new ArrayList<>();

        /** In the order in which they were stored. */
        final List<Message> messages = new ArrayList<>();

        long incarnation = 7;
        Predicate<Message> refuses = message -> false;

        Topic withPartitions(int count) {
            while (partitions.size() < count) {
                partitions.add(new Partition());
            }
            return this;
        }

        void grow() {
            growths.add(Growth.newBuilder()
                    .addAllOffsets(Lists.transform(partitions, partition -> partition.end))
                    .build());
            partitions.add(new Partition());
        }
    }

    private record Call(BooleanSupplier isDue, Runnable serve) {}

    final Map<String, Topic> topics = new HashMap<>();
    boolean faulty;
    boolean down;
    int calls;

    /** Is given the topic of each survey, just before its answer. */
    Consumer<String> beforeSurvey = topic -> {};

    private final Random random;
    private final LongSupplier millis;
    private final List<Call> waiting = new ArrayList<>();

    ModelTopics(Random random, LongSupplier millis) {
        this.random = random;
        this.millis = millis;
    }

    Topic topic(String name) {
        return topics.computeIfAbsent(name, first -> new Topic());
    }

    void publish(String topic, int partition, List<Message> messages) {
        BatchBuilder batch = new BatchBuilder(0);
        messages.forEach(batch::add);
        store(topic(topic), partition, batch.build(Codec.LZ4, Producer.NONE));
    }

    private void store(Topic topic, int partition, Batch batch) {
        Partition log = topic.partitions.get(partition);
        log.batches.add(StoredBatch.newBuilder()
                .setFirstOffset(log.end)
                .setEpoch(1)
                .setPublishTimeMillis(millis.getAsLong())
                .setData(batch.bytes().toByteString())
                .build());
        log.end += batch.count();
        topic.messages.addAll(messagesOf(batch));
    }

    private static List<Message> messagesOf(Batch batch) {
        List<Message> messages = new ArrayList<>();
        for (RecordReader record = batch.reader(); record.next(); ) {
            messages.add(record.toMessage());
        }
        return messages;
    }

    /** Returns whether any call was due. */
    boolean serveOne() {
        List<Call> due = waiting.stream()
                .filter(call -> down || call.isDue().getAsBoolean())
                .toList();
        if (due.isEmpty()) {
            return false;
        }
        Call call = due.get(random.nextInt(due.size()));
        waiting.remove(call);
        call.serve().run();
        return true;
    }

    /** A faulty call may take effect before its failure, long after it, or never. */
    private <T> Future<T> call(BooleanSupplier isDue, Supplier<T> effect) {
        calls++;
        Promise<T> answer = Promise.promise();
        Supplier<Future<T>> outcome = () -> Futures.attempt(() -> Future.succeededFuture(effect.get()));
        waiting.add(new Call(isDue, () -> {
            int fault = down ? 0 : faulty ? random.nextInt(40) : -1;
            if (fault == 1) {
                var _ = outcome.get();
            } else if (fault == 2) {
                waiting.add(new Call(() -> random.nextInt(20) == 0, () -> {
                    var _ = outcome.get();
                }));
            }
            answer.handle(
                    fault >= 0 && fault <= 2
                            ? Future.failedFuture(
                                    Reason.UNAVAILABLE.because("No answer.").withStored(Stored.UNKNOWN))
                            : outcome.get());
        }));
        return answer.future();
    }

    private Topic existing(String name) {
        return Optional.ofNullable(topics.get(name)).orElseThrow(() -> Reason.NOT_FOUND.because("No such topic."));
    }

    @Override
    public Future<TopicEnds> ends(EndsRequest.Builder request) {
        return call(() -> true, () -> {
            Topic topic = existing(request.getTopic());
            beforeSurvey.accept(request.getTopic());
            TopicEnds.Builder ends = TopicEnds.newBuilder()
                    .setIncarnation(topic.incarnation)
                    .setTimeMillis(millis.getAsLong())
                    .addAllGrowths(topic.growths);
            topic.partitions.forEach(partition -> ends.addEnds(partition.end).addStarts(partition.start));
            return ends.build();
        });
    }

    @Override
    public Future<FetchResponse> fetch(FetchRequest.Builder request) {
        Topic topic = existing(request.getTopic());
        Partition log = topic.partitions.get(request.getPartition());
        int partitions = topic.partitions.size();
        long offset = request.getOffset();
        long overMillis = millis.getAsLong() + Durations.millis(request.getWait());
        BooleanSupplier isDue = () -> !log.slow
                && (offset < log.end || millis.getAsLong() >= overMillis || topic.partitions.size() > partitions);
        return call(isDue, () -> {
            FetchResponse.Builder response = FetchResponse.newBuilder()
                    .setEndOffset(log.end)
                    .setLost(Math.max(0, log.start - offset))
                    .setNextOffset(Math.max(offset, log.start));
            int wanted = 1 + random.nextInt(4);
            for (StoredBatch batch : log.batches) {
                long end = batch.getFirstOffset() + Batch.parse(batch.getData()).count();
                if (end > response.getNextOffset() && response.getBatchesCount() < wanted) {
                    response.addBatches(batch).setNextOffset(end);
                }
            }
            return response.build();
        });
    }

    @Override
    public Future<?> append(BatchAppend.Builder append) {
        return call(() -> true, () -> {
            Topic topic = existing(append.getTopic());
            Partition log = topic.partitions.get(append.getPartition());
            Batch batch = Batch.parse(append.getBatch());
            Producer producer = batch.producer();
            if (producer.epoch() < log.epochs.merge(producer.id(), producer.epoch(), Math::max)) {
                throw Reason.PRODUCER_FENCED.because("Fenced.");
            }
            if (producer.sequence() > log.sequences.getOrDefault(producer.id(), 0L)) {
                requireAcceptable(topic, append.getPartitionCount(), messagesOf(batch));
                store(topic, append.getPartition(), batch);
                log.sequences.put(producer.id(), producer.sequence());
            }
            return batch;
        });
    }

    private static void requireAcceptable(Topic topic, int partitions, List<Message> messages) {
        if (partitions != topic.partitions.size()) {
            throw new CellbusException(Reason.PARTITIONS_CHANGED.because("It has grown.").problem().toBuilder()
                    .setPartitions(topic.partitions.size())
                    .build());
        }
        if (messages.stream().anyMatch(topic.refuses)) {
            throw new CellbusException(Reason.SCHEMA_VIOLATION.because("Refused.").problem().toBuilder()
                    .addAllResults(Lists.transform(
                            messages,
                            message -> topic.refuses.test(message)
                                    ? Outcome.newBuilder()
                                            .setViolation("Not this one.")
                                            .build()
                                    : Outcome.getDefaultInstance()))
                    .build());
        }
    }

    @Override
    public Future<?> restore(String topic) {
        return call(() -> true, () -> topic(topic));
    }
}
