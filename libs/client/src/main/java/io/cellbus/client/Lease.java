package io.cellbus.client;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has become of the messages under one ticket, as a bit an offset. Guarded by the inbox's lock. */
final class Lease {
    /** A settlement, with the lease that it is for. */
    record Ruling(Lease lease, Settlement settlement) {}

    private final ByteString ticket;
    private final @Nullable String topic;
    private final int partition;
    private final long base;
    private final BitSet held = new BitSet();
    private final BitSet lost = new BitSet();
    private final BitSet toAck = new BitSet();
    private final BitSet toRelease = new BitSet();
    private boolean hasUnsent;

    Lease(Delivery delivery) {
        ticket = delivery.getTicket();
        topic = Strings.emptyToNull(delivery.getTopic());
        partition = delivery.getPartition();
        base = delivery.getBatch().getFirstOffset();
    }

    @Nullable
    String topic() {
        return topic;
    }

    int partition() {
        return partition;
    }

    private int bit(long offset) {
        return (int) (offset - base);
    }

    void hold(long offset) {
        held.set(bit(offset));
    }

    boolean holdsAny() {
        return !held.isEmpty();
    }

    boolean isLost(long offset) {
        return lost.get(bit(offset));
    }

    /** Notes an ACK or a RELEASE, and returns whether it is the first since {@link #takeUnsent}. */
    boolean note(Verdict verdict, long offset) {
        (verdict == Verdict.ACK ? toAck : toRelease).set(bit(offset));
        boolean first = !hasUnsent;
        hasUnsent = true;
        return first;
    }

    List<Ruling> takeUnsent() {
        List<Ruling> rulings = new ArrayList<>();
        addRuling(Verdict.ACK, toAck, rulings);
        addRuling(Verdict.RELEASE, toRelease, rulings);
        toAck.clear();
        toRelease.clear();
        hasUnsent = false;
        return rulings;
    }

    void addExtension(List<Ruling> into) {
        addRuling(Verdict.EXTEND, held, into);
    }

    private void addRuling(Verdict verdict, BitSet offsets, List<Ruling> into) {
        if (!offsets.isEmpty()) {
            into.add(new Ruling(
                    this, settlement(verdict).addAllRanges(ranges(offsets)).build()));
        }
    }

    Ruling nack(long offset, Settlement.Builder why) {
        return new Ruling(
                this,
                settlement(Verdict.NACK)
                        .mergeFrom(why.build())
                        .addRanges(range(offset, offset + 1))
                        .build());
    }

    private Settlement.Builder settlement(Verdict verdict) {
        return Settlement.newBuilder().setTicket(ticket).setVerdict(verdict);
    }

    /** The cell has ruled on these. Returns how many they are. */
    int settled(List<OffsetRange> ranges) {
        int count = 0;
        for (OffsetRange range : ranges) {
            held.clear(bit(range.getStart()), bit(range.getEnd()));
            count += (int) (range.getEnd() - range.getStart());
        }
        return count;
    }

    /** These may be with another consumer by now. */
    void lose(List<OffsetRange> ranges) {
        for (OffsetRange range : ranges) {
            held.clear(bit(range.getStart()), bit(range.getEnd()));
            lost.set(bit(range.getStart()), bit(range.getEnd()));
        }
    }

    List<OffsetRange> without(List<OffsetRange> ranges, List<OffsetRange> removed) {
        BitSet left = new BitSet();
        ranges.forEach(range -> left.set(bit(range.getStart()), bit(range.getEnd())));
        removed.forEach(range -> left.clear(bit(range.getStart()), bit(range.getEnd())));
        return ranges(left);
    }

    private List<OffsetRange> ranges(BitSet offsets) {
        List<OffsetRange> ranges = new ArrayList<>();
        for (int start = offsets.nextSetBit(0); start >= 0; ) {
            int end = offsets.nextClearBit(start);
            ranges.add(range(base + start, base + end));
            start = offsets.nextSetBit(end);
        }
        return ranges;
    }

    private static OffsetRange range(long start, long end) {
        return OffsetRange.newBuilder().setStart(start).setEnd(end).build();
    }
}
