package io.cellbus.pubsub.segment;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.Region;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one segment of batches that come in offset order. For one thread. */
public final class SegmentBuilder {
    /** What a full segment holds, give or take its last batch. */
    public static final int TARGET_BYTES = 32 * Limits.MIB;

    private static final int MAX_EXTENTS = 1024;
    private static final int MAX_KEYED_MESSAGES = 500_000;
    private static final int MAX_MESSAGES = 50_000_000;

    private final Pack pack;
    private final long firstOffset;
    private final List<Extent> extents = new ArrayList<>();
    private KeyTable.@Nullable Builder keys;
    private @Nullable Block open;
    private long bytes;
    private int messages;

    public SegmentBuilder(Pack pack, long firstOffset, boolean keyed) {
        this.pack = pack;
        this.firstOffset = firstOffset;
        this.keys = keyed ? new KeyTable.Builder() : null;
    }

    /** Copies the batch into the pack. For the cold tier it is decompressed, so that zstd sees its records. */
    public void add(PlacedBatch batch) {
        PlacedBatch stored = pack.object().cold() ? batch.decompressed() : batch;
        if (keys != null) {
            keys.add(stored.batch());
        }
        messages += stored.batch().count();
        if (open != null && open.hasRoomFor(stored)) {
            open.add(stored);
        } else {
            closeBlock();
            open = new Block(stored);
        }
    }

    /** Leaves the extent in the object that it is in. Its keys are unknown, so the segment gets no key table. */
    public void refer(Extent extent) {
        closeBlock();
        keys = null;
        messages += extent.messages();
        take(extent);
    }

    /** Keeps bytes that fail their checksum as they are, so that reading them goes on failing. */
    public void addDamaged(long first, long end, long epoch, long timeMillis, Region damaged, int checksum) {
        closeBlock();
        Extent.Place copy = pack.add(damaged);
        refer(Extent.ofBatch(
                first,
                end,
                epoch,
                timeMillis,
                new Extent.Place(copy.object(), copy.position(), copy.size(), checksum)));
    }

    public boolean isFull() {
        return isFullWith(0);
    }

    /** Whether it will be full once this many more messages are in it. */
    public boolean isFullWith(long moreMessages) {
        return bytes >= TARGET_BYTES
                || extents.size() >= MAX_EXTENTS
                || messages + moreMessages >= (keys == null ? MAX_MESSAGES : MAX_KEYED_MESSAGES);
    }

    public Segment finish(long endOffset) {
        closeBlock();
        return new Segment(firstOffset, endOffset, extents, keys == null ? null : keys.writeTo(pack));
    }

    private void closeBlock() {
        if (open != null) {
            take(open.writeTo(pack));
            open = null;
        }
    }

    private void take(Extent extent) {
        extents.add(extent);
        bytes += extent.place().size();
    }
}
