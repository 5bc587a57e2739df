package io.cellbus.pubsub.rpc;

import com.google.common.collect.MapMaker;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Turns;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Replica;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.Replies;
import io.cellbus.pubsub.Broker;
import io.cellbus.pubsub.admission.Leeway;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.TopicSpecs;
import io.cellbus.pubsub.log.Append;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.schema.Contracts;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** One Append stream: batches go to the log in order, and results that are ready together share a reply. */
final class AppendStream implements Endpoint.Handler<AppendRequest, Void> {
    /** Bounds the time that one request's highly compressed batches can take. */
    private static final long MAX_DECOMPRESSED_BYTES = 2L * Limits.REQUEST_BYTES;

    private static final long MAX_MESSAGES = 2L * Limits.MESSAGES_PER_REQUEST;

    /** After decompressing this much, the event loop gets a turn for heartbeats and other clients. */
    private static final long BYTES_BETWEEN_PAUSES = 32 * Limits.MIB;

    private static final int MAX_APPENDS_PER_REQUEST = 50_000;

    /** One request, done when the last of its results has been sent. */
    private static final class Request {
        final Promise<Void> answered = Promise.promise();
        int unanswered;
        long decompressedBytes;
        long messages;
    }

    /** One append, on its way to the log's queue. */
    private record Sent(
            Caller caller,
            Resource<Topic> topic,
            BatchAppend append,
            List<Batch> batches,
            Request request,
            Promise<Void> queued) {
        /** What a replica forwards, it has checked, and will answer for. */
        boolean isFromWorker() {
            return batches.getFirst().producer().isWorker() && !caller.replica();
        }

        boolean isFromDurableProducer() {
            return batches.getFirst().producer().isDurable() && !caller.replica();
        }
    }

    private final Catalog catalog;
    private final Contracts contracts;
    private final Replica<Broker> replica;
    private final Replies<AppendResponse> replies;
    private final WorkerRefusals refusals;
    private final Turns turns = new Turns();

    /** A partition's appends wait here for their schema's check, and hold up no others. An idle line is collected. */
    private final Map<LeaseKey, Turns> validating = new MapMaker().weakValues().makeMap();

    private final List<AppendResult> results = new ArrayList<>();
    private final List<Request> answered = new ArrayList<>();
    private long inflatedBytes;

    AppendStream(Catalog catalog, Contracts contracts, Replica<Broker> replica, Replies<AppendResponse> replies) {
        this.contracts = contracts;
        this.catalog = catalog;
        this.replica = replica;
        this.replies = replies;
        this.refusals = new WorkerRefusals(contracts, replica);
    }

    @Override
    public Future<Void> handle(Call call, AppendRequest message) {
        if (message.getAppendsCount() == 0 || message.getAppendsCount() > MAX_APPENDS_PER_REQUEST) {
            throw Reason.INVALID_ARGUMENT.because("A request has from 1 to " + MAX_APPENDS_PER_REQUEST + " appends.");
        }
        Request request = new Request();
        request.unanswered = message.getAppendsCount();
        for (BatchAppend append : message.getAppendsList()) {
            turns.add(() -> submit(call.caller(), message.getWorkspace(), append, request));
        }
        return request.answered.future();
    }

    /** Completes once the append has its place in the log's queue, or has failed. */
    private Future<Void> submit(Caller caller, String workspace, BatchAppend append, Request request) {
        Promise<Void> queued = Promise.promise();
        Futures.attempt(() -> {
                    caller.require(Action.PUBLISH, append.getTopic());
                    List<Batch> batches = parse(caller, append);
                    return catalog.withTopic(workspace, append.getTopic(), append.getPartitionCount(), topic -> {
                        Sent sent = new Sent(caller, topic, append, batches, request, queued);
                        if (sent.isFromWorker()) {
                            return acceptFromWorker(sent);
                        }
                        return sent.isFromDurableProducer()
                                ? reviewed(sent, accept(sent, check(sent)))
                                : accept(sent, check(sent));
                    });
                })
                .onComplete(outcome -> {
                    AppendResult.Builder result = outcome.succeeded()
                            ? outcome.result().toBuilder()
                            : AppendResult.newBuilder()
                                    .setProblem(
                                            Failures.explain(outcome.cause()).problem());
                    answer(result.setTag(append.getTag()).build(), request);
                    queued.tryComplete();
                });
        return queued.future().compose(done -> pauseIfDue());
    }

    private Future<AppendResult> acceptFromWorker(Sent sent) {
        Batch batch = sent.batches().getFirst();
        Future<AppendResult> stored;
        try {
            stored = accept(sent, check(sent));
        } catch (CellbusException refusal) {
            sent.queued().tryComplete();
            stored = refusals.withSchemaFaults(sent.topic(), batch, refusal);
        }
        return reviewed(sent, stored);
    }

    private Future<AppendResult> reviewed(Sent sent, Future<AppendResult> stored) {
        Batch batch = sent.batches().getFirst();
        return stored.recover(
                failure -> refusals.review(sent.topic(), sent.append().getPartition(), batch, failure));
    }

    private Future<AppendResult> accept(Sent sent, List<CheckedBatch> batches) {
        Resource<Topic> topic = sent.topic();
        return catalog.cachedWorkspace(topic.workspace()).compose(quotaHolder -> {
            Future<AppendResult> stored = Contracts.binds(topic)
                            && !sent.caller().replica()
                    ? validate(
                            topic, sent.append().getPartition(), batches, stamped -> store(sent, quotaHolder, stamped))
                    : store(sent, quotaHolder, batches);
            sent.queued().tryComplete();
            return stored;
        });
    }

    private Future<AppendResult> validate(
            Resource<Topic> topic,
            int partition,
            List<CheckedBatch> batches,
            Function<List<CheckedBatch>, Future<AppendResult>> store) {
        Promise<AppendResult> outcome = Promise.promise();
        validating
                .computeIfAbsent(Logs.key(topic, partition), key -> new Turns())
                .add(() -> contracts
                        .apply(
                                topic,
                                contract ->
                                        batches.stream().map(contract::stamp).toList())
                        .map(stamped -> store.apply(stamped).onComplete(outcome))
                        .onFailure(outcome::fail));
        return outcome.future();
    }

    private Future<AppendResult> store(Sent sent, Resource<Workspace> workspace, List<CheckedBatch> batches) {
        boolean forwarded = sent.caller().replica();
        return replica.run(broker -> {
            Supplier<Future<AppendResult>> write =
                    () -> broker.logs().append(sent.topic(), Append.of(sent.append(), batches), forwarded);
            // What a replica forwards, it has admitted.
            return forwarded
                    ? write.get()
                    : broker.admission()
                            .admit(
                                    workspace,
                                    Leeway.of(
                                            batches.getFirst().batch().producer(),
                                            sent.topic().name()),
                                    batches,
                                    write);
        });
    }

    private Future<Void> pauseIfDue() {
        if (inflatedBytes < BYTES_BETWEEN_PAUSES) {
            return Future.succeededFuture();
        }
        inflatedBytes = 0;
        return Vertx.currentContext().owner().timer(1);
    }

    private static List<Batch> parse(Caller caller, BatchAppend append) {
        List<Batch> batches = new ArrayList<>(1 + append.getMoreBatchesCount());
        batches.add(Batch.parse(append.getBatch()));
        append.getMoreBatchesList().forEach(bytes -> batches.add(Batch.parse(bytes)));
        if (batches.size() > 1
                && batches.stream().anyMatch(batch -> batch.producer().id() != 0)) {
            throw Reason.INVALID_ARGUMENT.because("An append with moreBatches cannot name a producer.");
        }
        if (batches.getFirst().producer().isWorker() && !caller.service() && !caller.replica()) {
            throw Reason.PERMISSION_DENIED.because("Negative producer ids are the cell's own. Pick a positive one.");
        }
        return batches;
    }

    private List<CheckedBatch> check(Sent sent) {
        Topic topic = sent.topic().spec();
        int partitions = sent.append().getPartitionCount();
        int partition = sent.append().getPartition();
        TopicSpecs.requireHashedOver(topic, partitions);
        TopicSpecs.requirePartition(partitions, partition);
        List<CheckedBatch> checked = new ArrayList<>(sent.batches().size());
        for (Batch batch : sent.batches()) {
            charge(sent.request(), batch);
            if (sent.isFromWorker()) {
                // It copies many publishes at once, each of which kept to the limit on delivery times.
                return List.of(CheckedBatch.checkAll(batch, partition, partitions, topic.getCompacted()));
            }
            checked.add(
                    sent.caller().replica()
                            ? CheckedBatch.trust(batch)
                            : CheckedBatch.check(batch, partition, partitions, topic.getCompacted()));
        }
        if (!sent.caller().replica()) {
            CheckedBatch.requireFewDeliveryTimes(checked);
        }
        return checked;
    }

    private void charge(Request request, Batch batch) {
        request.decompressedBytes += batch.recordBytes();
        request.messages += Math.min(batch.count(), Limits.MESSAGES_PER_REQUEST);
        inflatedBytes += Math.max(0, batch.recordBytes() - batch.size());
        if (request.decompressedBytes > MAX_DECOMPRESSED_BYTES || request.messages > MAX_MESSAGES) {
            throw Reason.OVERLOADED.because("The request decompresses to too much. Send this batch again.");
        }
    }

    private void answer(AppendResult result, Request request) {
        if (results.isEmpty()) {
            Vertx.currentContext().runOnContext(now -> flush());
        }
        results.add(result);
        if (--request.unanswered == 0) {
            answered.add(request);
        }
    }

    private void flush() {
        replies.send(AppendResponse.newBuilder().addAllResults(results).build()).onFailure(replies::fail);
        results.clear();
        List<Request> done = List.copyOf(answered);
        answered.clear();
        done.forEach(request -> request.answered.complete());
    }
}
