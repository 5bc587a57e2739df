package io.cellbus.engine.over;

import com.google.common.primitives.Longs;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The rows of one partition that a frame may still need, by their position in it, and where each call stands. */
final class Partition {
    private static final int BYTES = 200;
    private static final int BYTES_PER_ROW = 32;
    private static final byte[] DROPPED = {};

    /** Its slot in the accumulators. */
    final int slot;

    /** The frame of each call for the last row given: the first position in it, and the first after it. */
    final long[] starts;

    final long[] ends;
    long given;
    long rank;
    long denseRank;
    long lastTime;

    private final Budget budget;
    private final List<byte[]> rows = new ArrayList<>(2);

    /** The position of the first in {@link #rows}. Those before {@link #kept} wait to be cut off together. */
    private long base;

    private long kept;
    private long saved;
    private byte[] first = DROPPED;

    Partition(int slot, int calls, Budget budget) {
        this.slot = slot;
        this.starts = new long[calls];
        this.ends = new long[calls];
        this.budget = budget;
        budget.charge(BYTES + 2L * Long.BYTES * calls);
    }

    long size() {
        return base + rows.size();
    }

    /** The first row is there for as long as the partition, if it was pinned. */
    byte[] row(long position) {
        return position < kept ? first : rows.get((int) (position - base));
    }

    void add(byte[] row) {
        budget.charge(BYTES_PER_ROW + row.length);
        rows.add(row);
    }

    void pinFirst(byte[] row) {
        budget.charge(row.length - first.length);
        first = row;
    }

    void dropBefore(long position) {
        for (; kept < Math.min(position, size()); kept++) {
            budget.refund(BYTES_PER_ROW + rows.set((int) (kept - base), DROPPED).length);
        }
        if (2 * (kept - base) > rows.size()) {
            rows.subList(0, (int) (kept - base)).clear();
            base = kept;
        }
    }

    void release() {
        dropBefore(size());
        budget.refund(BYTES + 2L * Long.BYTES * starts.length + first.length);
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        if (whole) {
            out.writeByteArrayNoTag(first);
        }
        for (long number : Longs.concat(new long[] {kept, given, rank, denseRank, lastTime}, starts, ends)) {
            out.writeInt64NoTag(number);
        }
        for (long position = whole ? kept : Math.max(kept, saved); position < given; position++) {
            out.writeByteArrayNoTag(row(position));
        }
        saved = given;
    }

    void load(CodedInputStream in, boolean whole) throws IOException {
        if (whole) {
            pinFirst(in.readByteArray());
        }
        long keptNow = in.readInt64();
        dropBefore(keptNow);
        if (kept < keptNow) {
            rows.clear();
            base = keptNow;
            kept = keptNow;
        }
        given = in.readInt64();
        rank = in.readInt64();
        denseRank = in.readInt64();
        lastTime = in.readInt64();
        for (long[] bounds : List.of(starts, ends)) {
            for (int call = 0; call < bounds.length; call++) {
                bounds[call] = in.readInt64();
            }
        }
        while (size() < given) {
            add(in.readByteArray());
        }
        saved = given;
    }
}
