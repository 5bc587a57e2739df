package io.cellbus.platform.relay;

import com.google.common.base.Preconditions;
import com.google.protobuf.ByteString;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.stored.RelayState;
import io.cellbus.platform.lease.LeaseKey;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Sends output that cannot be derived again, and so is committed before it is sent: each message once and in order,
 * through crashes. It holds one step's output at a time. The caller records what {@link #plan} gives, before any append
 * of {@link #send} leaves. For one thread at a time.
 */
public final class Outbox {
    /** Messages for one topic, whatever their partitions. */
    public record Parcel(String topic, Batch batch) {}

    /** {@code wake} runs when a topic has answered. */
    public record Means(Outlet outlet, Capacity capacity, LongSupplier nanos, Runnable wake) {}

    private final LeaseKey key;
    private final Means means;
    private final Ledger ledger;
    private String deadLetterTopic;
    private Rounds rounds;
    private Records messages = new Records(0);
    private Copies copies = new Copies();
    private List<Backlog> planned = List.of();

    /** @param pending what was last put, unless the record shows that all of it is stored */
    public Outbox(LeaseKey key, Means means, RelayState recorded, List<Parcel> pending) {
        this.key = key;
        this.means = means;
        this.ledger = new Ledger(recorded, recorded.getIncarnation());
        this.deadLetterTopic = recorded.getNotes().toStringUtf8();
        this.rounds = newRounds();
        unpack(
                pending,
                ledger.head()
                        - pending.stream()
                                .mapToLong(parcel -> parcel.batch().count())
                                .sum());
    }

    /** Whether the worker with this key sent the batch to this topic. */
    public static boolean isSentBy(LeaseKey key, String topic, Batch batch) {
        return batch.producer().id() == Courier.producerOf(key, topic);
    }

    private Rounds newRounds() {
        Courier courier = new Courier(key, null, deadLetterTopic, means.outlet(), means.capacity(), means.nanos());
        return new Rounds(ledger, courier, deadLetterTopic, means.nanos(), means.wake());
    }

    /** For an outbox that is empty. What a topic refuses for good goes to {@code refusedTopic}. */
    public void put(List<Parcel> parcels, String refusedTopic) {
        Preconditions.checkState(isEmpty());
        if (!refusedTopic.equals(deadLetterTopic)) {
            deadLetterTopic = refusedTopic;
            rounds = newRounds();
        }
        unpack(parcels, ledger.head());
        ledger.advance(messages.end(), copies.topics());
    }

    private void unpack(List<Parcel> parcels, long firstOffset) {
        messages = new Records(firstOffset);
        copies = new Copies();
        for (Parcel parcel : parcels) {
            RowList rows = copies.to(parcel.topic());
            int row = messages.size();
            messages.add(parcel.batch(), messages.end(), Long.MAX_VALUE);
            while (row < messages.size()) {
                rows.add(row++);
            }
        }
    }

    /** Books the answers that have come. */
    public void collect() {
        if (rounds.collect() > 0 && isEmpty()) {
            unpack(List.of(), ledger.head());
        }
    }

    public boolean isEmpty() {
        return ledger.backlogs().isEmpty();
    }

    /** Zero or less if there is something to plan. */
    public long nanosUntilDue() {
        return rounds.nanosUntilDue();
    }

    /** Opens the rounds that are due. */
    public RelayState plan() {
        planned = rounds.due();
        for (Backlog backlog : planned) {
            if (backlog.round() == null) {
                rounds.open(backlog, messages, copies, messages.end());
            }
        }
        return ledger.snapshot(ByteString.copyFromUtf8(deadLetterTopic));
    }

    /** It may wait for memory. */
    public void send() {
        planned.forEach(backlog -> rounds.send(backlog, messages, copies));
        planned = List.of();
    }
}
