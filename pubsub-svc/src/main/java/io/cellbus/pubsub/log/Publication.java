package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Partitioner;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.Failures;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Single messages on their way into a topic: sorted into partitions and batched, all before any is stored. It passes
 * from thread to thread, and is used by one at a time.
 */
public final class Publication {
    private static final int BATCH_BYTES = 256 * Limits.KIB;
    private static final int MIN_COMPRESSED_BYTES = Limits.KIB;

    /** Receives each message's place, in the order that they were added. */
    public interface Results {
        void accept(int partition, long offset, boolean duplicate);
    }

    /** One partition's messages, which are stored together or not at all. */
    private final class Share {
        final int partition;
        final List<CheckedBatch> batches = new ArrayList<>();

        @Nullable
        BatchBuilder open;

        boolean needsScan;
        Future<AppendResult> appended = Future.succeededFuture(AppendResult.getDefaultInstance());
        int reported;

        Share(int partition) {
            this.partition = partition;
        }

        void add(Message message) {
            if (open != null && open.recordBytes() + message.payload().size() > BATCH_BYTES) {
                seal();
            }
            if (open == null) {
                open = new BatchBuilder(Math.min(BATCH_BYTES, expectedBytes / partitions), headersLimit);
            }
            open.add(message);
            needsScan |= message.id() != null
                    || message.source() != null
                    || message.timing().isScheduled();
        }

        boolean isOutgrown() {
            return appended.failed() && CellbusException.is(appended.cause(), Reason.PARTITIONS_CHANGED);
        }

        Iterator<Message> messages() {
            List<Message> messages = new ArrayList<>();
            for (CheckedBatch checked : batches) {
                for (RecordReader record = checked.batch().reader(); record.next(); ) {
                    messages.add(record.toMessage());
                }
            }
            return messages.iterator();
        }

        void seal() {
            if (open != null) {
                Batch batch =
                        open.build(open.recordBytes() < MIN_COMPRESSED_BYTES ? Codec.NONE : Codec.LZ4, Producer.NONE);
                batches.add(needsScan ? CheckedBatch.trust(batch) : CheckedBatch.plain(batch));
                open = null;
            }
        }
    }

    private final Resource<Topic> topic;
    private final int partitions;
    private final int expectedBytes;
    private final int headersLimit;
    private final Map<Integer, Share> shares = new LinkedHashMap<>();
    private Share[] shareOfMessage = new Share[16];
    private int size;
    private int spread;
    private @Nullable Instant now;

    public Publication(Resource<Topic> topic, int expectedBytes, int headersLimit) {
        this.topic = topic;
        this.partitions = topic.spec().getPartitions();
        this.expectedBytes = expectedBytes;
        this.headersLimit = headersLimit;
        this.spread = ThreadLocalRandom.current().nextInt(partitions);
    }

    /** The caller has checked that the payload has its form. */
    public void add(Message message) {
        if (size == Limits.MESSAGES_PER_REQUEST) {
            throw Reason.TOO_LARGE.because("A publish takes " + size + " messages at most. Split it up.");
        }
        int partition = Partitioner.partitionOf(message, partitions);
        if (partition == Partitioner.ANY) {
            partition = spread++ % partitions;
        }
        Share share = shares.get(partition);
        if (share == null) {
            share = new Share(partition);
            shares.put(partition, share);
        }
        share.add(admit(message));
        if (size == shareOfMessage.length) {
            shareOfMessage = Arrays.copyOf(shareOfMessage, 2 * size);
        }
        shareOfMessage[size++] = share;
    }

    private Message admit(Message message) {
        if (topic.spec().getCompacted()) {
            CheckedBatch.requireCompactable(
                    message.key() != null, message.timing().isScheduled());
        }
        if (message.timing().isNone()) {
            return message;
        }
        // Messages of one publish that have the same delay come due together.
        now = now == null ? Instant.now() : now;
        return message.withTiming(message.timing().resolve(now));
    }

    public int size() {
        return size;
    }

    /** Finishes the batches, which is work best kept off the log's thread. */
    public Publication seal() {
        shares.values().forEach(Share::seal);
        return this;
    }

    /** After {@link #seal}. */
    public List<CheckedBatch> batches() {
        return shares.values().stream().flatMap(share -> share.batches.stream()).toList();
    }

    /** On failure, the error lists each message's outcome. */
    public Future<Publication> appendTo(Logs logs) {
        return store(logs)
                .transform(all -> all.succeeded() || shareOfMessages().allMatch(share -> share.appended.succeeded())
                        ? Future.succeededFuture(this)
                        : Future.failedFuture(failure()));
    }

    /** Succeeds if all was stored at the first try. Each message's share has its outcome. */
    private Future<?> store(Logs logs) {
        List<Future<AppendResult>> appends = new ArrayList<>(shares.size());
        for (Share share : shares.values()) {
            share.appended = logs.append(topic, new Append(share.partition, partitions, share.batches, 0), false);
            appends.add(share.appended);
        }
        return Future.join(appends)
                .recover(failure -> shares.values().stream().anyMatch(Share::isOutgrown)
                        ? storeAgain(logs).transform(done -> Future.failedFuture(failure))
                        : Future.failedFuture(failure));
    }

    /** Deals out anew the messages that came too late for the topic's former number of partitions. */
    private Future<?> storeAgain(Logs logs) {
        Map<Share, Iterator<Message>> refused = new HashMap<>();
        shares.values().stream().filter(Share::isOutgrown).forEach(share -> refused.put(share, share.messages()));
        return logs.grown(topic)
                .compose(grown -> {
                    Publication rest = new Publication(grown, 0, headersLimit);
                    int[] moved = IntStream.range(0, size)
                            .filter(i -> refused.containsKey(shareOfMessage[i]))
                            .toArray();
                    for (int i : moved) {
                        rest.add(Objects.requireNonNull(refused.get(shareOfMessage[i]))
                                .next());
                    }
                    return rest.seal().store(logs).transform(stored -> {
                        for (int at = 0; at < moved.length; at++) {
                            shareOfMessage[moved[at]] = rest.shareOfMessage[at];
                        }
                        return Future.succeededFuture();
                    });
                })
                .andThen(dealt -> {
                    if (dealt.failed()) {
                        refused.keySet().forEach(share -> share.appended = Future.failedFuture(dealt.cause()));
                    }
                });
    }

    private Stream<Share> shareOfMessages() {
        return Arrays.stream(shareOfMessage, 0, size);
    }

    /** To be called once, after success. */
    public void report(Results results) {
        for (int i = 0; i < size; i++) {
            reportNext(shareOfMessage[i], results);
        }
    }

    private static void reportNext(Share share, Results results) {
        AppendResult result = share.appended.result();
        int index = share.reported++;
        if (result.getOffsetsCount() == 0) {
            results.accept(share.partition, result.getFirstOffset() + index, false);
        } else {
            int partition = result.getPartitionsCount() == 0 ? share.partition : result.getPartitions(index);
            results.accept(partition, result.getOffsets(index), result.getDuplicates(index));
        }
    }

    private CellbusException failure() {
        List<Share> used = shareOfMessages().distinct().toList();
        Map<Share, CellbusException> failures = new LinkedHashMap<>();
        used.stream()
                .filter(share -> share.appended.failed())
                .forEach(share -> failures.put(share, Failures.explain(share.appended.cause())));
        Problem.Builder problem = failures.values().iterator().next().problem().toBuilder();
        boolean nothingStored = failures.size() == used.size()
                && failures.values().stream().allMatch(failure -> failure.stored() == Stored.NO);
        problem.setStored(nothingStored ? Stored.NO : Stored.UNKNOWN);
        for (int i = 0; i < size; i++) {
            Share share = shareOfMessage[i];
            CellbusException failure = failures.get(share);
            Outcome.Builder outcome = Outcome.newBuilder().setPartition(share.partition);
            if (failure == null) {
                reportNext(
                        share,
                        (partition, offset, duplicate) -> outcome.setStored(Stored.YES)
                                .setPartition(partition)
                                .setOffset(offset)
                                .setDuplicate(duplicate));
            } else {
                outcome.setStored(failure.stored());
            }
            problem.addResults(outcome);
        }
        return new CellbusException(problem.build());
    }
}
