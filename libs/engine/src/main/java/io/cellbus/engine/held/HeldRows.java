package io.cellbus.engine.held;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.vector.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an operator keeps, charged to the budget and saved row by row, so that a delta is as small as the
 * change however the rows are grouped. They load in the order of their arrival. For one thread.
 */
public final class HeldRows {
    /** Makes a load's changes to whatever it keeps beside the rows. */
    public interface Owner {
        /** The row has been added, with a tally of 0. Its values are in row 0 of the columns. */
        void restore(HeldRow row, Column[] values);

        /** Must call {@link HeldRows#remove}. */
        void remove(HeldRow row);

        /** Must call {@link HeldRows#setTally}, if the owner uses tallies. */
        default void setTally(HeldRow row, int tally) {}
    }

    /** The object, its array's header and padding, and references to it. */
    private static final int BYTES_PER_ROW = 112;

    private final int width;
    private final Budget budget;
    private final boolean checkpointed;
    private final @Nullable Twins twins;
    private final RowCodec codec = new RowCodec();

    /** By number, if checkpointed. Removed rows stay until they are worth a sweep. */
    private final ArrayList<HeldRow> journal = new ArrayList<>();

    private long heldBytes;
    private long unsweptBytes;
    private long nextNumber;
    private long firstUnsaved;
    private LongStream.Builder removedSinceSave = LongStream.builder();
    private List<HeldRow> talliedSinceSave = new ArrayList<>();

    /** @param retractable rows can be found by their values, and must then be removed only as they are found */
    public HeldRows(int width, boolean retractable, Wiring wiring) {
        this.width = width;
        this.budget = wiring.budget();
        this.checkpointed = wiring.checkpointed();
        this.twins = retractable ? new Twins(budget) : null;
    }

    public HeldRow add(Column[] columns, int row) {
        return add(new HeldRow(codec.row(columns, row).toBytes(), nextNumber++));
    }

    private HeldRow add(HeldRow row) {
        heldBytes += bytesOf(row);
        budget.charge(bytesOf(row));
        if (checkpointed) {
            journal.add(row);
        }
        if (twins != null) {
            twins.add(row);
        }
        return row;
    }

    /** The latest row with just these values, which must be there. */
    public HeldRow find(Column[] columns, int row) {
        return Objects.requireNonNull(twins).latest(codec.row(columns, row));
    }

    public void setTally(HeldRow row, int tally) {
        row.tally = tally;
        if (row.number < firstUnsaved && !row.tallyUnsaved) {
            row.tallyUnsaved = true;
            talliedSinceSave.add(row);
        }
    }

    public void remove(HeldRow row) {
        row.removed = true;
        heldBytes -= bytesOf(row);
        budget.refund(bytesOf(row));
        if (twins != null) {
            twins.remove(row);
        }
        if (row.number < firstUnsaved) {
            removedSinceSave.add(row.number);
        }
        if (checkpointed) {
            unsweptBytes += bytesOf(row);
            if (unsweptBytes > heldBytes / 4) {
                journal.removeIf(HeldRow::isRemoved);
                unsweptBytes = 0;
            }
        }
    }

    private static long bytesOf(HeldRow row) {
        return BYTES_PER_ROW + (long) row.bytes.length;
    }

    public void save(CodedOutputStream out, boolean whole) throws IOException {
        long[] removed = whole ? new long[0] : removedSinceSave.build().toArray();
        out.writeUInt32NoTag(removed.length);
        for (long number : removed) {
            out.writeUInt64NoTag(number);
        }
        for (HeldRow row : talliedSinceSave) {
            row.tallyUnsaved = false;
            if (!whole && !row.removed) {
                out.writeBoolNoTag(true);
                out.writeUInt64NoTag(row.number);
                out.writeUInt32NoTag(row.tally);
            }
        }
        out.writeBoolNoTag(false);
        long previous = -1;
        for (HeldRow row : journal.subList(whole ? 0 : positionOf(firstUnsaved), journal.size())) {
            if (!row.removed) {
                out.writeUInt64NoTag(row.number - previous);
                out.writeByteArrayNoTag(row.bytes);
                out.writeUInt32NoTag(row.tally);
                previous = row.number;
            }
        }
        out.writeUInt64NoTag(0);
        out.writeUInt64NoTag(nextNumber);
        markSaved();
    }

    public void load(CodedInputStream in, Owner owner) throws IOException {
        // What a load changes is no news to the next save.
        firstUnsaved = 0;
        for (int left = in.readUInt32(); left > 0; left--) {
            owner.remove(journal.get(positionOf(in.readUInt64())));
        }
        while (in.readBool()) {
            owner.setTally(journal.get(positionOf(in.readUInt64())), in.readUInt32());
        }
        Column[] values = Emitter.newColumns(width, 1);
        long number = -1;
        for (long step = in.readUInt64(); step != 0; step = in.readUInt64()) {
            number += step;
            HeldRow row = add(new HeldRow(in.readByteArray(), number));
            RowCodec.read(row.bytes, values, 0, 0);
            owner.restore(row, values);
            owner.setTally(row, in.readUInt32());
        }
        nextNumber = in.readUInt64();
        markSaved();
    }

    private void markSaved() {
        firstUnsaved = nextNumber;
        removedSinceSave = LongStream.builder();
        talliedSinceSave = new ArrayList<>();
    }

    /** Of the first row in the journal whose number is no less. */
    private int positionOf(long number) {
        int found = Collections.binarySearch(
                journal, new HeldRow(new byte[0], number), Comparator.comparingLong(HeldRow::number));
        return found < 0 ? -found - 1 : found;
    }
}
