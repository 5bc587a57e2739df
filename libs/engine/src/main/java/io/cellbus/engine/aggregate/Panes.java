package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.KeyTable;
import io.cellbus.engine.state.RowCodec;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Groups by time and key. A key is kept once, however many panes hold it, so panes are merged without hashing. Panes are
 * dropped from the earliest on.
 */
final class Panes {
    private static final int BYTES_PER_PANE = 240;

    /** Its places in its pane's lists and index, and in the arrays here. */
    private static final int BYTES_PER_CELL = 64;

    private final Cells cells;
    private final Budget budget;
    private final boolean checkpointed;
    private final NavigableMap<Long, Pane> byTime = new TreeMap<>();
    private final Set<Pane> changedPanes = new LinkedHashSet<>();
    private KeyTable keys;
    private @Nullable Pane recent;

    /** For each key in turn, the time of its latest pane and its cell there. */
    private long[] latest = {};

    private int[] keyOfCell = {};
    private boolean[] changed = {};
    private long droppedBefore = Operator.NO_TIME;

    Panes(Cells cells, Wiring wiring) {
        this.cells = cells;
        this.budget = wiring.budget();
        this.checkpointed = wiring.checkpointed();
        this.keys = new KeyTable(budget);
    }

    /** Not to be changed. */
    NavigableMap<Long, Pane> byTime() {
        return byTime;
    }

    long droppedBefore() {
        return droppedBefore;
    }

    /** Finds or makes it. */
    Pane at(long time) {
        if (recent != null && recent.time == time) {
            return recent;
        }
        Pane pane = byTime.get(time);
        if (pane == null) {
            if (time < droppedBefore) {
                throw new IllegalStateException("A row that was not late came for a window that had closed");
            }
            budget.charge(BYTES_PER_PANE);
            pane = new Pane(time);
            byTime.put(time, pane);
        }
        recent = pane;
        return pane;
    }

    /** Finds or makes a group's cell, which counts as changed. */
    int change(Pane pane, RowCodec key) {
        int cell = cellOf(pane, key.array(), key.length());
        if (checkpointed && !changed[cell]) {
            changed[cell] = true;
            if (pane.changed.size() == 0) {
                changedPanes.add(pane);
            }
            pane.changed.add(cell);
        }
        return cell;
    }

    private int cellOf(Pane pane, byte[] bytes, int length) {
        int known = keys.size();
        int key = keys.intern(bytes, length);
        boolean isNew = keys.size() > known;
        return !isNew && latest[2 * key] == pane.time ? (int) latest[2 * key + 1] : otherCellOf(pane, key, isNew);
    }

    private int otherCellOf(Pane pane, int key, boolean isNew) {
        if (!isNew && latest[2 * key] > pane.time) {
            int cell = pane.find(key, keyOfCell);
            return cell == KeyTable.ABSENT ? add(pane, key) : cell;
        }
        if (2 * key == latest.length) {
            latest = Arrays.copyOf(latest, 2 * latest.length + 8);
        }
        int cell = add(pane, key);
        latest[2 * key] = pane.time;
        latest[2 * key + 1] = cell;
        return cell;
    }

    private int add(Pane pane, int key) {
        budget.charge(BYTES_PER_CELL);
        int cell = cells.allocate();
        if (cell == keyOfCell.length) {
            keyOfCell = Arrays.copyOf(keyOfCell, 2 * cell + 4);
            changed = Arrays.copyOf(changed, keyOfCell.length);
        }
        keyOfCell[cell] = key;
        changed[cell] = false;
        pane.cells.add(cell);
        return cell;
    }

    /** A number below {@link #keySlots}, which differs after a load. */
    int keyOf(int cell) {
        return keyOfCell[cell];
    }

    int keySlots() {
        return keys.slots();
    }

    byte[] key(int key) {
        return keys.key(key);
    }

    void dropBefore(long time) {
        droppedBefore = time;
        recent = null;
        if (!byTime.isEmpty() && byTime.lastKey() < time) {
            dropAll();
        }
        while (!byTime.isEmpty() && byTime.firstKey() < time) {
            drop(byTime.pollFirstEntry().getValue());
        }
    }

    private void drop(Pane pane) {
        // Backwards, so that the next pane is given its cells in ascending order.
        for (int i = pane.cells.size() - 1; i >= 0; i--) {
            int cell = pane.cells.get(i);
            if (latest[2 * keyOfCell[cell]] == pane.time) {
                keys.remove(keyOfCell[cell]);
            }
            cells.free(cell);
        }
        forget(pane);
    }

    private void dropAll() {
        byTime.values().forEach(this::forget);
        byTime.clear();
        cells.freeAll();
        keys.release();
        keys = new KeyTable(budget);
        latest = new long[0];
        keyOfCell = new int[0];
        changed = new boolean[0];
    }

    private void forget(Pane pane) {
        changedPanes.remove(pane);
        budget.refund(BYTES_PER_PANE + (long) BYTES_PER_CELL * pane.cells.size());
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        Collection<Pane> written = whole ? byTime.values() : changedPanes;
        out.writeSInt64NoTag(droppedBefore);
        out.writeUInt32NoTag(written.size());
        for (Pane pane : written) {
            IntList groups = whole ? pane.cells : pane.changed;
            out.writeSInt64NoTag(pane.time);
            out.writeUInt32NoTag(groups.size());
            for (int i = 0; i < groups.size(); i++) {
                int cell = groups.get(i);
                out.writeByteArrayNoTag(keys.key(keyOfCell[cell]));
                cells.save(cell, out, whole);
                changed[cell] = false;
            }
            pane.changed = new IntList();
        }
        changedPanes.clear();
    }

    void load(CodedInputStream in) throws IOException {
        dropBefore(in.readSInt64());
        for (int panes = in.readUInt32(); panes > 0; panes--) {
            Pane pane = at(in.readSInt64());
            for (int groups = in.readUInt32(); groups > 0; groups--) {
                byte[] key = in.readByteArray();
                cells.load(cellOf(pane, key, key.length), in);
            }
        }
    }
}
