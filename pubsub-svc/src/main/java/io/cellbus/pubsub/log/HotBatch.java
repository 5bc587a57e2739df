package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Batch;
import io.cellbus.pubsub.segment.Extent;
import io.cellbus.pubsub.segment.ObjectId;
import io.cellbus.pubsub.segment.ObjectReader;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.vertx.sqlclient.Row;

/** What it takes to read a batch of the hot tier. */
public record HotBatch(long firstOffset, long endOffset, long epoch, long timeMillis, int checksum, Location location) {

    /** From a row that starts like those of read_log, and has the batch's data in the given column. */
    public static HotBatch of(Row row, int dataColumn) {
        return new HotBatch(
                row.getLong(0),
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                row.getInteger(7),
                Location.of(row.getUUID(4), row.getInteger(5), row.getInteger(6), row.getBuffer(dataColumn)));
    }

    public Extent extentAt(Location.InObject at) {
        Extent.Place place = new Extent.Place(ObjectId.warm(at.object()), at.offset(), at.size(), checksum);
        return Extent.ofBatch(firstOffset, endOffset, epoch, timeMillis, place);
    }

    public PlacedBatch parseInline(int partition) {
        Batch batch = ObjectReader.parse(
                ((Location.Inline) location).bytes(),
                checksum,
                cause -> ObjectReader.damaged(
                        ObjectReader.offsets(firstOffset, endOffset), partition, "the database", cause));
        return new PlacedBatch(firstOffset, endOffset, epoch, timeMillis, batch);
    }
}
