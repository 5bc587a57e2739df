package io.cellbus.pubsub.segment;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.ExtentEntry;
import io.cellbus.api.stored.SegmentIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A partition's messages from one offset up to another, in the object store. Immutable. Offsets that no extent covers
 * have no message.
 *
 * @param keys present in a compacted topic, unless a batch could not be read to find its keys
 */
public record Segment(
        long firstOffset,
        long endOffset,
        List<Extent> extents,
        @Nullable KeyTable keys) {
    public static final short FORMAT = 1;

    /** A block is no larger when decompressed, unless it holds a single batch. */
    public static final int BLOCK_BYTES = 256 * Limits.KIB;

    public static Segment decode(long firstOffset, long endOffset, short format, byte[] encoded) {
        if (format != FORMAT) {
            throw fromTheFuture();
        }
        SegmentIndex index = Frames.decode(SegmentIndex.getDefaultInstance(), encoded);
        List<ObjectId> objects = index.getObjectsList().stream()
                .map(entry -> new ObjectId(new UUID(entry.getHigh(), entry.getLow()), entry.getCold()))
                .toList();
        List<Extent> extents = new ArrayList<>(index.getExtentsCount());
        long end = firstOffset;
        long lastMillis = 0;
        for (ExtentEntry entry : index.getExtentsList()) {
            long first = end + entry.getSkippedOffsets();
            long firstMillis = lastMillis + entry.getSkippedMillis();
            end = first + entry.getOffsets();
            lastMillis = firstMillis + entry.getMillis();
            Extent.Place place = new Extent.Place(
                    objects.get(entry.getObject()), entry.getPosition(), entry.getSize(), entry.getChecksum());
            extents.add(new Extent(
                    first,
                    end,
                    entry.getMessages(),
                    firstMillis,
                    lastMillis,
                    place,
                    entry.getBlockSize(),
                    entry.getEpoch()));
        }
        return new Segment(
                firstOffset, endOffset, extents, index.hasKeys() ? KeyTable.decode(index.getKeys(), objects) : null);
    }

    static CellbusException fromTheFuture() {
        return Reason.INTERNAL.because("A newer Cellbus wrote these messages. Upgrade this replica.");
    }

    public byte[] encodeIndex() {
        SegmentIndex.Builder index = SegmentIndex.newBuilder();
        List<ObjectId> objects = objects();
        for (ObjectId object : objects) {
            index.addObjectsBuilder()
                    .setHigh(object.uuid().getMostSignificantBits())
                    .setLow(object.uuid().getLeastSignificantBits())
                    .setCold(object.cold());
        }
        long end = firstOffset;
        long lastMillis = 0;
        for (Extent extent : extents) {
            index.addExtentsBuilder()
                    .setSkippedOffsets(extent.firstOffset() - end)
                    .setOffsets(extent.endOffset() - extent.firstOffset())
                    .setMessages(extent.messages())
                    .setSkippedMillis(extent.firstMillis() - lastMillis)
                    .setMillis(extent.lastMillis() - extent.firstMillis())
                    .setObject(objects.indexOf(extent.place().object()))
                    .setPosition(extent.place().position())
                    .setSize(extent.place().size())
                    .setChecksum(extent.place().checksum())
                    .setBlockSize(extent.blockSize())
                    .setEpoch(extent.epoch());
            end = extent.endOffset();
            lastMillis = extent.lastMillis();
        }
        if (keys != null) {
            index.setKeys(keys.encode(objects));
        }
        return index.build().toByteArray();
    }

    /** A key table lies in the object of the blocks that it describes. */
    public List<ObjectId> objects() {
        return extents.stream()
                .map(extent -> extent.place().object())
                .distinct()
                .toList();
    }

    public long bytes() {
        return extents.stream().mapToLong(extent -> extent.place().size()).sum() + (keys == null ? 0 : keys.bytes());
    }

    public int messages() {
        return messagesWhile(extent -> true);
    }

    /** How many messages the leading extents hold that pass the test. */
    public int messagesWhile(Predicate<Extent> test) {
        return extents.stream().takeWhile(test).mapToInt(Extent::messages).sum();
    }

    /** The extent that holds the segment's nth message, from 0. */
    public Extent extentOf(int ordinal) {
        int left = ordinal;
        for (Extent extent : extents) {
            left -= extent.messages();
            if (left < 0) {
                return extent;
            }
        }
        throw new IndexOutOfBoundsException(ordinal);
    }
}
