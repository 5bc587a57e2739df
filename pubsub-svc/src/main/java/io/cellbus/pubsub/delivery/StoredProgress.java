package io.cellbus.pubsub.delivery;

import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.CursorEntry;
import io.cellbus.api.stored.ProgressEntry;
import io.cellbus.api.stored.SubscriptionStart;
import java.util.ArrayList;
import java.util.List;

/** Reads a subscription's progress back from its start and its journal. */
final class StoredProgress {
    private StoredProgress() {}

    /** By partition. There are more than asked for if the journal knows of more. */
    static List<Progress> of(long subscriptionId, byte[] start, List<byte[]> journal, int partitions) {
        List<Progress> all = new ArrayList<>();
        for (long offset : startOffsets(start)) {
            all.add(initial(subscriptionId, offset));
        }
        for (byte[] bytes : journal) {
            for (CursorEntry entry :
                    Frames.decode(ProgressEntry.getDefaultInstance(), bytes).getCursorsList()) {
                growTo(entry.getPartition() + 1, all, subscriptionId);
                boolean snapshot = entry.getGeneration() != 0;
                if (snapshot) {
                    all.set(entry.getPartition(), new Progress(entry.getGeneration(), entry.getBase()));
                }
                all.get(entry.getPartition()).replay(entry);
            }
        }
        growTo(partitions, all, subscriptionId);
        return all;
    }

    static List<Long> startOffsets(byte[] start) {
        return Frames.decode(SubscriptionStart.getDefaultInstance(), start).getOffsetsList();
    }

    static Progress initial(long subscriptionId, long offset) {
        return new Progress(Ticket.generation(subscriptionId, 1), offset);
    }

    private static void growTo(int partitions, List<Progress> all, long subscriptionId) {
        while (all.size() < partitions) {
            all.add(initial(subscriptionId, 0));
        }
    }
}
