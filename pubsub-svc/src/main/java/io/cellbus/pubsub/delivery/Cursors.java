package io.cellbus.pubsub.delivery;

import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.stored.ProgressEntry;
import io.cellbus.api.stored.SubscriptionStart;
import io.cellbus.api.v1.Order;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.lease.Journal;
import io.cellbus.pubsub.catalog.Subscribed;
import java.util.ArrayList;
import java.util.List;

/** A subscription's cursors, one for each partition, and how they are written to the journal and read back. */
final class Cursors implements Journal.Keeper {
    private final long subscriptionId;
    private final Order order;
    private final List<Cursor> byPartition = new ArrayList<>();
    private final Spans.Budget budget;
    private RetryPolicy policy;

    Cursors(Subscribed subscribed, List<byte[]> journal, Spans.Budget budget) {
        this.budget = budget;
        this.subscriptionId = subscribed.subscription().id();
        this.order = subscribed.spec().getOrder();
        this.policy = RetryPolicy.of(subscribed.spec());
        SubscriptionStart start = Frames.decode(
                SubscriptionStart.getDefaultInstance(),
                subscribed.subscription().state().toByteArray());
        for (int partition = 0; partition < subscribed.topic().spec().getPartitions(); partition++) {
            long offset = partition < start.getOffsetsCount() ? start.getOffsets(partition) : 0;
            byPartition.add(cursor(partition, Ticket.generation(subscriptionId, 1), offset));
        }
        for (byte[] entry : journal) {
            Frames.decode(ProgressEntry.getDefaultInstance(), entry)
                    .getCursorsList()
                    .forEach(this::replay);
        }
    }

    private void replay(CursorEntry entry) {
        boolean snapshot = entry.getGeneration() != 0;
        if (snapshot) {
            byPartition.set(entry.getPartition(), cursor(entry.getPartition(), entry.getGeneration(), 0));
        }
        byPartition.get(entry.getPartition()).progress.replay(entry);
    }

    private Cursor cursor(int partition, long generation, long offset) {
        return new Cursor(partition, order, policy, new Progress(generation, offset), budget);
    }

    List<Cursor> all() {
        return byPartition;
    }

    RetryPolicy policy() {
        return policy;
    }

    void usePolicy(RetryPolicy changed) {
        policy = changed;
        byPartition.forEach(cursor -> cursor.usePolicy(changed));
    }

    /** Must be followed by a snapshot, as changes cannot express it. */
    void seek(int partition, long offset) {
        byPartition.get(partition).discard();
        byPartition.set(
                partition, cursor(partition, Ticket.generation(subscriptionId, (int) RandomIds.next() | 2), offset));
    }

    boolean haveChanges() {
        return byPartition.stream().anyMatch(cursor -> cursor.progress.hasChanges());
    }

    @Override
    public byte[] takeSnapshot() {
        ProgressEntry.Builder entry = ProgressEntry.newBuilder();
        byPartition.forEach(
                cursor -> entry.addCursors(cursor.progress.takeSnapshot().setPartition(cursor.partition)));
        return entry.build().toByteArray();
    }

    @Override
    public byte[] takeChanges() {
        ProgressEntry.Builder entry = ProgressEntry.newBuilder();
        for (Cursor cursor : byPartition) {
            if (cursor.progress.hasChanges()) {
                entry.addCursors(cursor.progress.takeChanges().setPartition(cursor.partition));
            }
        }
        return entry.build().toByteArray();
    }
}
