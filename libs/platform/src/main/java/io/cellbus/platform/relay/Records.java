package io.cellbus.platform.relay;

import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The messages of a range of offsets, each reached by its row. For one thread. */
public final class Records {
    private final List<RecordReader> readers = new ArrayList<>();
    private int[] readerOfRow = new int[256];
    private int[] starts = new int[256];
    private int[] sizes = new int[256];
    private long[] offsets = new long[256];
    private int size;
    private long bytes;
    private long end;

    public Records(long start) {
        this.end = start;
    }

    /** Takes in the batch's messages from {@link #end} on, up to the limit. */
    public void add(Batch batch, long firstOffset, long limit) {
        RecordReader record = batch.reader();
        readers.add(record);
        bytes += batch.recordBytes();
        while (record.next() && firstOffset + record.offsetDelta() < limit) {
            if (firstOffset + record.offsetDelta() >= end) {
                addRow(record, firstOffset + record.offsetDelta());
            }
        }
    }

    /** Takes in a batch whose messages stand for the given offsets. */
    void add(Batch batch, long[] ascending) {
        RecordReader record = batch.reader();
        readers.add(record);
        for (int index = 0; record.next(); index++) {
            addRow(record, ascending[index]);
        }
    }

    private void addRow(RecordReader record, long offset) {
        if (size == offsets.length) {
            readerOfRow = Arrays.copyOf(readerOfRow, 2 * size);
            starts = Arrays.copyOf(starts, 2 * size);
            sizes = Arrays.copyOf(sizes, 2 * size);
            offsets = Arrays.copyOf(offsets, 2 * size);
        }
        readerOfRow[size] = readers.size() - 1;
        starts[size] = record.recordStart();
        sizes[size] = record.recordEnd() - record.recordStart();
        offsets[size++] = offset;
        end = offset + 1;
    }

    /** Notes that there is no further message before the offset. */
    void extendTo(long offset) {
        end = Math.max(end, offset);
    }

    /** The reader is good until the next call. */
    public RecordReader at(int row) {
        return readers.get(readerOfRow[row]).seek(starts[row]);
    }

    public long offset(int row) {
        return offsets[row];
    }

    /** The first row at or after the offset, or {@link #size}. */
    public int rowOf(long offset) {
        int found = Arrays.binarySearch(offsets, 0, size, offset);
        return found >= 0 ? found : -found - 1;
    }

    public int size() {
        return size;
    }

    /** The offset after the range. */
    public long end() {
        return end;
    }

    int bytesOf(int row) {
        return sizes[row];
    }

    /** The memory that its batches take. */
    long bytes() {
        return bytes;
    }
}
