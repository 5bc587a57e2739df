package io.cellbus.pubsub.segment;

/**
 * A stretch of a partition in an object: a {@link Block}, or one batch just as it was published.
 *
 * @param blockSize a block's size when decompressed, or 0 for a batch
 * @param epoch a batch's
 */
public record Extent(
        long firstOffset,
        long endOffset,
        int messages,
        long firstMillis,
        long lastMillis,
        Place place,
        int blockSize,
        long epoch) {

    /** Bytes of an object, and the checksum that they must have. */
    public record Place(ObjectId object, int position, int size, int checksum) {
        boolean follows(Place before) {
            return object.equals(before.object) && position == before.position + before.size;
        }
    }

    public static Extent ofBatch(long firstOffset, long endOffset, long epoch, long timeMillis, Place place) {
        return new Extent(
                firstOffset, endOffset, (int) (endOffset - firstOffset), timeMillis, timeMillis, place, 0, epoch);
    }

    /** The memory that its batches take once read. */
    public int weight() {
        return Math.max(blockSize, place.size());
    }
}
