package io.cellbus.pubsub.delivery;

import io.cellbus.api.stored.ProgressEntry;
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
        StoredProgress.of(
                        subscriptionId,
                        subscribed.subscription().state().toByteArray(),
                        journal,
                        subscribed.topic().spec().getPartitions())
                .forEach(progress -> byPartition.add(cursor(byPartition.size(), progress)));
    }

    private Cursor cursor(int partition, Progress progress) {
        return new Cursor(partition, order, policy, progress, budget);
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
        Cursor before = byPartition.get(partition);
        before.discard();
        long generation = Ticket.generation(subscriptionId, (int) RandomIds.next() | 2);
        byPartition.set(partition, cursor(partition, before.progress.movedTo(generation, offset)));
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
