package io.cellbus.platform.relay;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Origin;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.SentRound;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Names;
import io.cellbus.platform.dead.DeadLetterHeaders;
import io.cellbus.platform.lease.LeaseKey;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Sends a backlog's open round. Sending it again stores nothing twice. For the relay's thread. */
final class Courier {
    private final LeaseKey key;
    private final @Nullable String inputTopic;
    private final String deadLetterTopic;
    private final Outlet outlet;
    private final Capacity capacity;
    private final LongSupplier nanos;

    /** @param inputTopic the topic that the messages are copied from, if they are copies */
    Courier(
            LeaseKey key,
            @Nullable String inputTopic,
            String deadLetterTopic,
            Outlet outlet,
            Capacity capacity,
            LongSupplier nanos) {
        this.key = key;
        this.inputTopic = inputTopic;
        this.deadLetterTopic = deadLetterTopic;
        this.outlet = outlet;
        this.capacity = capacity;
        this.nanos = nanos;
    }

    /** It may wait for memory. The future does not fail. */
    Future<Answers> send(Backlog backlog, int epoch, Records input, RowList copies) {
        SentRound round = Objects.requireNonNull(backlog.round());
        Producer producer = new Producer(producerOf(key, backlog.topic), epoch, round.getSequence());
        RowList rows = backlog.rowsOfRound(input, copies);
        String topic = round.getDeadLetters() ? deadLetterTopic : backlog.topic;
        List<Share> shares = round.getDeadLetters() && rows.size() > 0
                ? dealDeadLetters(backlog, input, rows, round.getPartitions(), producer)
                : Share.deal(input, rows, round.getPartitions(), producer);
        List<Future<Answers.Answer>> answers = new ArrayList<>(shares.size());
        for (Share share : shares) {
            long[] offsets = share.offsets();
            answers.add(capacity.sending(share.batch().size(), () -> append(topic, round, share))
                    .transform(outcome -> Future.succeededFuture(new Answers.Answer(
                            offsets, outcome.succeeded() ? null : Failures.explain(outcome.cause())))));
        }
        long sentNanos = nanos.getAsLong();
        return answers.isEmpty()
                ? Future.succeededFuture(new Answers(List.of(), 0))
                : Futures.all(answers).map(all -> new Answers(all, nanos.getAsLong() - sentNanos));
    }

    /** One for each target, since their dead letters meet in one topic in any order. */
    static long producerOf(LeaseKey key, String topic) {
        return Long.MIN_VALUE
                | Hashing.murmur3_128()
                        .newHasher()
                        .putLong(key.resource())
                        .putInt(key.part())
                        .putUnencodedChars(topic)
                        .hash()
                        .asLong();
    }

    private List<Share> dealDeadLetters(
            Backlog backlog, Records input, RowList rows, int partitions, Producer producer) {
        BatchBuilder marked = new BatchBuilder(0, Limits.DEAD_LETTER_HEADERS_BYTES);
        long[] offsets = new long[rows.size()];
        RowList all = new RowList();
        for (int i = 0; i < rows.size(); i++) {
            offsets[i] = input.offset(rows.get(i));
            marked.add(mark(input.at(rows.get(i)).toMessage(), offsets[i], backlog, producer));
            all.add(i);
        }
        Records letters = new Records(0);
        letters.add(marked.build(Codec.NONE, Producer.NONE), offsets);
        return Share.deal(letters, all, partitions, producer);
    }

    private Message mark(Message message, long offset, Backlog backlog, Producer producer) {
        Message letter = DeadLetterHeaders.mark(
                message,
                inputTopic == null ? null : new Origin(inputTopic, key.part(), offset),
                Objects.requireNonNull(backlog.refusalOf(offset)),
                Map.of(DeadLetterHeaders.TARGET, backlog.topic));
        if (message.id() == null && message.source() == null) {
            return letter;
        }
        // Two topics may refuse one message, and the second dead letter must not pass for a repeat.
        return letter.withSource(ByteString.copyFrom(ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(producer.id())
                .putLong(producer.sequence())
                .putLong(offset)
                .flip()));
    }

    private Future<?> append(String topic, SentRound round, Share share) {
        Future<?> appended = outlet.append(BatchAppend.newBuilder()
                .setTopic(topic)
                .setPartition(share.partition())
                .setPartitionCount(round.getPartitions())
                .setOldestPendingSequence(round.getSequence())
                .setBatch(share.batch().bytes().toByteString()));
        return Names.isDerived(topic) ? appended.recover(failure -> restoreIfMissing(topic, failure)) : appended;
    }

    private <T> Future<T> restoreIfMissing(String topic, Throwable failure) {
        if (!CellbusException.is(failure, Reason.NOT_FOUND)) {
            return Future.failedFuture(failure);
        }
        return outlet.restore(topic)
                .transform(restored -> Future.failedFuture(
                        Reason.UNAVAILABLE.because("The topic \"" + topic + "\" is missing, and is being made.")));
    }
}
