package io.cellbus.pubsub.log;

import io.cellbus.api.batch.RecordReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The message ids that a topic stored before it grew, for as long as they are within the dedup window. A repeat of
 * one may now be hashed to another partition, whose own window does not know it. It does no I/O.
 */
final class EarlierIds {
    static final EarlierIds NONE = new EarlierIds(List.of(), List.of(), 0);

    record Place(int partition, long offset) {}

    private final List<Cut> cuts;
    private final List<IdWindow> windows;
    private final long lastMillis;

    /**
     * @param windows one for each partition of the last cut, which may hold later ids too; none if they did not fit
     * @param lastMillis when the newest message before the last cut was published
     */
    EarlierIds(List<Cut> cuts, List<IdWindow> windows, long lastMillis) {
        this.cuts = cuts;
        this.windows = windows;
        this.lastMillis = lastMillis;
    }

    /** Whether any of them can still be within the window. */
    boolean matter(long windowMillis, long nowMillis) {
        return !cuts.isEmpty() && lastMillis + windowMillis > nowMillis;
    }

    /** For each entry of the batch's ids, where another partition has it, or null. */
    List<@Nullable Place> find(Append append, CheckedBatch batch, long windowMillis, long nowMillis) {
        IdList ids = batch.ids();
        if (ids.size() == 0) {
            return List.of();
        }
        if (windows.isEmpty()) {
            throw IdWindow.full();
        }
        List<@Nullable Place> places = new ArrayList<>(ids.size());
        RecordReader record = batch.batch().reader();
        for (int index = 0; places.size() < ids.size() && record.next(); index++) {
            if (ids.recordIndex(places.size()) == index) {
                places.add(find(append, record, ids, places.size(), windowMillis, nowMillis));
            }
        }
        return places;
    }

    private @Nullable Place find(
            Append append, RecordReader record, IdList ids, int entry, long windowMillis, long nowMillis) {
        for (Cut cut : cuts) {
            int partition = record.partitionAmong(cut.partitionsBefore());
            if (cut.partitionsBefore() < append.partitionCount() && partition != append.partition()) {
                IdWindow window = windows.get(partition);
                window.resize(windowMillis);
                window.expire(nowMillis);
                long offset = window.find(ids, entry);
                if (offset != IdTable.ABSENT && offset < cut.offsets().get(partition)) {
                    return new Place(partition, offset);
                }
            }
        }
        return null;
    }
}
