package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.stored.ProducerEntry;
import io.cellbus.api.v1.AppendResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each producer last stored in one partition, which tells a new batch from a retry and from one out of turn. */
final class Producers {
    private static final int MAX_PRODUCERS = 100_000;

    sealed interface Standing {}

    record Next() implements Standing {}

    /** The first answer is kept if it named duplicates, whose ids may leave the window before the retry comes. */
    record Retry(long firstOffset, @Nullable AppendResult answer) implements Standing {}

    /** A sequence that the producer has moved past, and whose offsets are not known. */
    record Passed() implements Standing {}

    /** A stored batch of a worker or a durable producer. They ask for no offsets. */
    record Done() implements Standing {}

    private record Sent(
            long sequence, long firstOffset, @Nullable AppendResult answer) {}

    private static final class History {
        final int epoch;
        final Deque<Sent> sent = new ArrayDeque<>(2);
        long lastSeenMillis;

        History(int epoch) {
            this.epoch = epoch;
        }
    }

    /** The longest silent comes first. */
    private final SequencedMap<Long, History> byId = new LinkedHashMap<>();

    private final WorkerSequences workers = new WorkerSequences();
    private final DurableSequences durable = new DurableSequences();

    /** For a worker or a durable producer. It fences a worker's lower epochs, and throws if this is one of them. */
    boolean hasStored(Producer producer) {
        return producer.isWorker() ? workers.hasStored(producer) : durable.hasStored(producer);
    }

    static CellbusException fenced() {
        return Reason.PRODUCER_FENCED.because("A newer producer has taken over this producer id.");
    }

    /** Throws for a batch that must not be stored now. */
    Standing standingOf(Producer producer, long oldestPending) {
        if (producer.id() == 0) {
            return new Next();
        }
        if (producer.isWorker() || producer.isDurable()) {
            return hasStored(producer) ? new Done() : new Next();
        }
        History history = byId.get(producer.id());
        if (history == null && byId.size() >= MAX_PRODUCERS) {
            throw Reason.OVERLOADED.because("Too many publishers have used this partition lately. Reuse publishers.");
        }
        if (history != null && producer.epoch() < history.epoch) {
            throw fenced();
        }
        long expected = oldestPending;
        if (history != null && producer.epoch() == history.epoch) {
            long last = history.sent.getLast().sequence();
            if (producer.sequence() <= last) {
                return history.sent.stream()
                        .filter(sent -> sent.sequence() == producer.sequence())
                        .<Standing>map(sent -> new Retry(sent.firstOffset(), sent.answer()))
                        .findAny()
                        .orElseGet(Passed::new);
            }
            expected = Math.max(expected, last + 1);
        }
        if (producer.sequence() != expected) {
            throw Reason.OUT_OF_SEQUENCE.because("Batch " + producer.sequence() + " cannot be stored before batch "
                    + expected + ". Send them again, in order.");
        }
        return new Next();
    }

    void record(Producer producer, long oldestPending, long firstOffset, long millis, @Nullable AppendResult answer) {
        if (producer.id() == 0) {
            return;
        }
        if (producer.isWorker()) {
            workers.record(producer);
            return;
        }
        if (producer.isDurable()) {
            durable.record(producer);
            return;
        }
        History history = byId.get(producer.id());
        if (history == null || history.epoch != producer.epoch()) {
            history = new History(producer.epoch());
        }
        byId.putLast(producer.id(), history);
        history.lastSeenMillis = millis;
        Deque<Sent> sent = history.sent;
        while (!sent.isEmpty()
                && (sent.getFirst().sequence() < oldestPending || sent.size() >= Limits.PENDING_BATCHES)) {
            sent.removeFirst();
        }
        sent.addLast(new Sent(producer.sequence(), firstOffset, answer));
    }

    void expire(long nowMillis) {
        long cutoff = nowMillis - Limits.PRODUCER_MEMORY.toMillis();
        while (!byId.isEmpty() && byId.firstEntry().getValue().lastSeenMillis < cutoff) {
            byId.pollFirstEntry();
        }
    }

    List<ProducerEntry> snapshot() {
        List<ProducerEntry> entries = new ArrayList<>();
        Stream.concat(workers.latest(), durable.latest())
                .forEach(last -> entries.add(ProducerEntry.newBuilder()
                        .setId(last.id())
                        .setEpoch(last.epoch())
                        .addSequences(last.sequence())
                        .addFirstOffsets(0)
                        .build()));
        byId.forEach((id, history) -> {
            ProducerEntry.Builder entry = ProducerEntry.newBuilder()
                    .setId(id)
                    .setEpoch(history.epoch)
                    .setLastSeenMillis(history.lastSeenMillis);
            history.sent.forEach(sent -> entry.addSequences(sent.sequence()).addFirstOffsets(sent.firstOffset()));
            entries.add(entry.build());
        });
        return entries;
    }

    void restore(ProducerEntry entry) {
        for (int i = 0; i < entry.getSequencesCount(); i++) {
            Producer producer = new Producer(entry.getId(), entry.getEpoch(), entry.getSequences(i));
            record(producer, 0, entry.getFirstOffsets(i), entry.getLastSeenMillis(), null);
        }
    }
}
