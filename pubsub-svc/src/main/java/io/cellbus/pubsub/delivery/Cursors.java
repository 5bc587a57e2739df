package io.cellbus.pubsub.delivery;

import io.cellbus.api.stored.ProgressEntry;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.RandomIds;
import io.cellbus.platform.lease.Journal;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.DeadLetterTable;
import io.cellbus.pubsub.log.Cut;
import io.cellbus.pubsub.log.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A subscription's cursors, one for each partition, and how they are written to the journal and read back. */
final class Cursors implements Journal.Keeper {
    private final long subscriptionId;
    private final Order order;
    private final List<Cursor> byPartition = new ArrayList<>();
    private final Spans.Budget budget;
    private RetryPolicy policy;
    private @Nullable Interest interest;
    private List<Cut> cuts = List.of();
    private int cutsPassed;

    Cursors(Subscribed subscribed, List<byte[]> journal, Spans.Budget budget) {
        this.budget = budget;
        this.subscriptionId = subscribed.subscription().id();
        this.order = subscribed.spec().getOrder();
        this.policy = RetryPolicy.of(subscribed.spec());
        this.interest = Interest.of(subscribed.spec());
        StoredProgress.of(
                        subscriptionId,
                        subscribed.subscription().state().toByteArray(),
                        journal,
                        subscribed.topic().spec().getPartitions())
                .forEach(progress -> byPartition.add(cursor(byPartition.size(), progress)));
    }

    /** Takes in how far the topic reaches, with any partitions that it has gained. */
    void follow(Extent extent) {
        for (int partition = 0; partition < extent.ends().size(); partition++) {
            if (partition == byPartition.size()) {
                byPartition.add(cursor(partition, StoredProgress.initial(subscriptionId, 0)));
            }
            byPartition.get(partition).logGrewTo(extent.ends().get(partition));
        }
        if (order != Order.NONE && extent.cuts().size() > cuts.size()) {
            cuts = extent.cuts();
            // A pull may be under way, and must not follow the ends past the new cut.
            stopAtNextCut();
        }
    }

    /**
     * A key may have moved to another partition at a cut, so no cursor goes past one until all have settled what lies
     * before it. A message that comes back from before a cut closes it again. Returns whether they may now go further.
     */
    boolean passCuts() {
        if (cuts.isEmpty()) {
            return false;
        }
        int before = cutsPassed;
        cutsPassed = cuts.size();
        while (cutsPassed > 0 && !isSettledBefore(cuts.get(cutsPassed - 1))) {
            cutsPassed--;
        }
        stopAtNextCut();
        return cutsPassed > before;
    }

    private void stopAtNextCut() {
        for (Cursor cursor : byPartition) {
            cursor.stopAt(cutsPassed < cuts.size() ? offsetOf(cuts.get(cutsPassed), cursor) : Long.MAX_VALUE);
        }
    }

    private boolean isSettledBefore(Cut cut) {
        return byPartition.stream().allMatch(cursor -> cursor.progress.floor() >= offsetOf(cut, cursor));
    }

    private static long offsetOf(Cut cut, Cursor cursor) {
        return cursor.partition < cut.partitionsBefore() ? cut.offsets().get(cursor.partition) : 0;
    }

    private Cursor cursor(int partition, Progress progress) {
        Cursor cursor = new Cursor(partition, order, policy, progress, budget);
        cursor.useInterest(interest);
        return cursor;
    }

    List<Cursor> all() {
        return byPartition;
    }

    RetryPolicy policy() {
        return policy;
    }

    void use(Subscription changed) {
        policy = RetryPolicy.of(changed);
        interest = Interest.of(changed);
        for (Cursor cursor : byPartition) {
            cursor.usePolicy(policy);
            cursor.useInterest(interest);
        }
    }

    /** What a seek to these offsets, by partition, would newly put below the cursors' bases. */
    List<DeadLetterTable.Passed> passedBy(Map<Integer, Long> targets) {
        List<DeadLetterTable.Passed> passed = new ArrayList<>();
        targets.forEach((partition, offset) -> {
            Progress progress = byPartition.get(partition).progress;
            passed.add(new DeadLetterTable.Passed(partition, progress.generation(), progress.base(), offset));
        });
        return passed;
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
