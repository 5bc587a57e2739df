package io.cellbus.platform.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** pubsub-svc as a relay sees it, with faults drawn from a seed. A message's text is its offset in the input. */
final class ModelBus implements Bus {
    static final String DEAD = "in:dead";

    /** A topic. It refuses the messages that {@code rejects} holds for. */
    static final class Target {
        final List<Message> stored = new ArrayList<>();
        final Map<List<Long>, Producer> lastStored = new HashMap<>();
        final Map<List<Long>, Integer> epochs = new HashMap<>();
        int partitions = 1;
        boolean missing;
        boolean down;
        boolean silent;
        Predicate<Message> rejects = message -> false;
    }

    final Map<String, Target> topics = new HashMap<>();
    final List<Message> input = new ArrayList<>();
    boolean faulty;
    long released;
    private final Random random;
    private final List<BatchAppend> onTheirWay = new ArrayList<>();
    private final List<Runnable> polls = new ArrayList<>();

    ModelBus(Random random) {
        this.random = random;
    }

    Target topic(String name) {
        return topics.computeIfAbsent(name, first -> new Target());
    }

    void publish(UnaryOperator<Message> shape) {
        input.add(shape.apply(Message.text(Integer.toString(input.size()))));
        List.copyOf(polls).forEach(Runnable::run);
        polls.clear();
    }

    /** An append whose caller has long given up arrives after all. */
    void deliverOneLate() {
        if (!onTheirWay.isEmpty()) {
            store(onTheirWay.remove(random.nextInt(onTheirWay.size())));
        }
    }

    @Override
    public Future<FetchResponse> fetch(FetchRequest.Builder request) {
        assertThat(request.getOffset()).isGreaterThanOrEqualTo(released);
        if (request.hasWait() && request.getOffset() >= input.size()) {
            Promise<FetchResponse> later = Promise.promise();
            polls.add(() -> later.complete(read(request.getOffset())));
            return later.future();
        }
        return Future.succeededFuture(read(request.getOffset()));
    }

    private FetchResponse read(long offset) {
        FetchResponse.Builder response =
                FetchResponse.newBuilder().setIncarnation(7).setEndOffset(input.size());
        if (offset >= input.size()) {
            return response.setNextOffset(offset).build();
        }
        int first = Math.max(0, (int) offset - random.nextInt(3));
        int end = Math.min(input.size(), (int) offset + 1 + random.nextInt(20));
        BatchBuilder batch = new BatchBuilder(0);
        input.subList(first, end).forEach(batch::add);
        response.addBatchesBuilder()
                .setFirstOffset(first)
                .setData(batch.build(Codec.NONE, Producer.NONE).bytes().toByteString());
        return response.setNextOffset(end).build();
    }

    @Override
    public Future<?> release(long offset) {
        released = offset;
        return Future.succeededFuture();
    }

    @Override
    public Future<?> restore(String topic) {
        topic(topic).missing = false;
        return Future.succeededFuture();
    }

    @Override
    public Future<?> append(BatchAppend.Builder append) {
        Target target = topic(append.getTopic());
        if (target.silent) {
            return Promise.promise().future();
        }
        int fault = faulty ? random.nextInt(12) : -1;
        if (target.down || fault == 0) {
            return Future.failedFuture(Reason.OVERLOADED.because("Not now."));
        }
        if (fault == 1) {
            onTheirWay.add(append.build());
        } else if (fault == 2) {
            store(append.build());
        } else {
            return store(append.build());
        }
        return Future.failedFuture(Reason.UNAVAILABLE.because("No answer.").withStored(Stored.UNKNOWN));
    }

    private Future<?> store(BatchAppend append) {
        Target target = topic(append.getTopic());
        Batch batch = Batch.parse(append.getBatch());
        Producer producer = batch.producer();
        List<Long> key = List.of(producer.id(), (long) append.getPartition());
        if (target.epochs.merge(key, producer.epoch(), Math::max) > producer.epoch()) {
            return Future.failedFuture(Reason.PRODUCER_FENCED.because("Fenced."));
        }
        if (target.lastStored.getOrDefault(key, Producer.NONE).sequence() >= producer.sequence()) {
            return Future.succeededFuture();
        }
        List<Message> messages = new ArrayList<>();
        for (RecordReader record = batch.reader(); record.next(); ) {
            messages.add(record.toMessage());
        }
        Optional<Problem.Builder> refusal = refusal(target, append, messages);
        if (refusal.isPresent()) {
            return Future.failedFuture(new CellbusException(refusal.get().build()));
        }
        for (Message message : messages) {
            assertThat(Partitioner.partitionOf(message, target.partitions))
                    .isIn(Partitioner.ANY, append.getPartition());
        }
        target.stored.addAll(messages);
        target.lastStored.put(key, producer);
        return Future.succeededFuture();
    }

    private static Optional<Problem.Builder> refusal(Target target, BatchAppend append, List<Message> messages) {
        if (target.missing) {
            return Optional.of(problem(Reason.NOT_FOUND));
        }
        if (append.getPartitionCount() != target.partitions) {
            return Optional.of(problem(Reason.PARTITIONS_CHANGED).setPartitions(target.partitions));
        }
        Problem.Builder violations = problem(Reason.SCHEMA_VIOLATION);
        for (Message message : messages) {
            Outcome.Builder outcome = violations.addResultsBuilder();
            if (target.rejects.test(message)) {
                outcome.setViolation("bad " + message.payloadText());
            }
        }
        return Optional.of(violations).filter(found -> messages.stream().anyMatch(target.rejects));
    }

    private static Problem.Builder problem(Reason reason) {
        return reason.because("Refused.").problem().toBuilder();
    }
}
