package io.cellbus.pubsub.segment;

import com.github.luben.zstd.Zstd;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Region;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.BlockContent;
import io.cellbus.api.stored.BlockEntry;
import java.util.ArrayList;
import java.util.List;

/** Batches that are compressed together: a version byte, then a BlockContent as one zstd frame. */
final class Block {
    private static final int ENTRY_OVERHEAD_BYTES = 48;
    private static final byte VERSION = 1;
    private static final int WARM_LEVEL = 1;
    private static final int COLD_LEVEL = 6;

    private final BlockContent.Builder content = BlockContent.newBuilder();
    private final PlacedBatch first;
    private long endOffset;
    private long lastMillis;
    private int messages;
    private int bytes;

    Block(PlacedBatch first) {
        this.first = first;
        add(first);
    }

    boolean hasRoomFor(PlacedBatch next) {
        return bytes + ENTRY_OVERHEAD_BYTES + next.batch().size() <= Segment.BLOCK_BYTES;
    }

    void add(PlacedBatch next) {
        content.addBatches(BlockEntry.newBuilder()
                .setSkippedOffsets(next.firstOffset() - endOffset)
                .setOffsets(next.endOffset() - next.firstOffset())
                .setSkippedMillis(next.timeMillis() - lastMillis)
                .setEpoch(next.epoch())
                .setBatch(next.batch().bytes().toByteString()));
        endOffset = next.endOffset();
        lastMillis = next.timeMillis();
        messages += next.batch().count();
        bytes += ENTRY_OVERHEAD_BYTES + next.batch().size();
    }

    Extent writeTo(Pack pack) {
        byte[] plain = content.build().toByteArray();
        byte[] stored = new byte[1 + (int) Zstd.compressBound(plain.length)];
        stored[0] = VERSION;
        int level = pack.object().cold() ? COLD_LEVEL : WARM_LEVEL;
        long length = Zstd.compressByteArray(stored, 1, stored.length - 1, plain, 0, plain.length, level);
        Extent.Place place = pack.add(new Region(stored, 0, 1 + (int) length).compact());
        return new Extent(
                first.firstOffset(), endOffset, messages, first.timeMillis(), lastMillis, place, plain.length, 0);
    }

    /** The bytes have passed their checksum. */
    static List<PlacedBatch> decode(Region stored, int blockSize) {
        if (stored.array()[stored.start()] != VERSION) {
            throw Segment.fromTheFuture();
        }
        byte[] plain = new byte[blockSize];
        Zstd.decompressByteArray(plain, 0, blockSize, stored.array(), stored.start() + 1, stored.length() - 1);
        List<PlacedBatch> batches = new ArrayList<>();
        long end = 0;
        long millis = 0;
        for (BlockEntry entry :
                Frames.decode(BlockContent.getDefaultInstance(), plain).getBatchesList()) {
            long first = end + entry.getSkippedOffsets();
            end = first + entry.getOffsets();
            millis += entry.getSkippedMillis();
            batches.add(new PlacedBatch(first, end, entry.getEpoch(), millis, Batch.parse(entry.getBatch())));
        }
        return batches;
    }
}
