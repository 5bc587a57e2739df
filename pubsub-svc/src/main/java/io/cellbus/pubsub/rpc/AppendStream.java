package io.cellbus.pubsub.rpc;

import com.google.common.collect.MapMaker;
import com.google.protobuf.ByteString;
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

    private final Catalog catalog;
    private final Contracts contracts;
    private final Replica<Broker> replica;
    private final Replies<AppendResponse> replies;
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
                    return catalog.withTopic(workspace, append.getTopic(), append.getPartitionCount(), topic -> {
                        List<CheckedBatch> batches = check(caller, topic, append, request);
                        return catalog.cachedWorkspace(workspace).compose(quotaHolder -> {
                            Future<AppendResult> stored = Contracts.binds(topic) && !caller.replica()
                                    ? validate(
                                            topic,
                                            append.getPartition(),
                                            batches,
                                            stamped -> store(caller, quotaHolder, topic, append, stamped))
                                    : store(caller, quotaHolder, topic, append, batches);
                            queued.tryComplete();
                            return stored;
                        });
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

    private Future<AppendResult> store(
            Caller caller,
            Resource<Workspace> workspace,
            Resource<Topic> topic,
            BatchAppend append,
            List<CheckedBatch> batches) {
        return replica.run(broker -> {
            Supplier<Future<AppendResult>> write =
                    () -> broker.logs().append(topic, Append.of(append, batches), caller.replica());
            // What a replica forwards, it has admitted.
            return caller.replica() ? write.get() : broker.admission().admit(workspace, batches, write);
        });
    }

    private Future<Void> pauseIfDue() {
        if (inflatedBytes < BYTES_BETWEEN_PAUSES) {
            return Future.succeededFuture();
        }
        inflatedBytes = 0;
        return Vertx.currentContext().owner().timer(1);
    }

    private List<CheckedBatch> check(Caller caller, Resource<Topic> topic, BatchAppend append, Request request) {
        int partitions = append.getPartitionCount();
        TopicSpecs.requireHashedOver(topic.spec(), partitions);
        TopicSpecs.requirePartition(partitions, append.getPartition());
        List<ByteString> encoded = new ArrayList<>(append.getMoreBatchesList());
        encoded.addFirst(append.getBatch());
        List<CheckedBatch> batches = new ArrayList<>(encoded.size());
        for (ByteString bytes : encoded) {
            Batch batch = Batch.parse(bytes);
            if (encoded.size() > 1 && batch.producer().id() != 0) {
                throw Reason.INVALID_ARGUMENT.because("An append with moreBatches cannot name a producer.");
            }
            request.decompressedBytes += batch.recordBytes();
            request.messages += Math.min(batch.count(), Limits.MESSAGES_PER_REQUEST);
            inflatedBytes += Math.max(0, batch.recordBytes() - batch.size());
            if (request.decompressedBytes > MAX_DECOMPRESSED_BYTES || request.messages > MAX_MESSAGES) {
                throw Reason.OVERLOADED.because("The request decompresses to too much. Send this batch again.");
            }
            batches.add(
                    caller.replica()
                            ? CheckedBatch.trust(batch)
                            : CheckedBatch.check(
                                    batch,
                                    append.getPartition(),
                                    partitions,
                                    topic.spec().getCompacted()));
        }
        CheckedBatch.requireFewDeliveryTimes(batches);
        return batches;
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
