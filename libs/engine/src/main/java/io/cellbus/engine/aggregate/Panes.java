package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.engine.state.KeyTable;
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
    private static final int BYTES_PER_PANE = 360;

    /** Its places in its pane's lists and index. */
    private static final int BYTES_PER_CELL = 48;

    private final Cells cells;
    private final Budget budget;
    private final boolean checkpointed;
    private final NavigableMap<Long, Pane> byTime = new TreeMap<>();
    private final Set<Pane> changedPanes = new LinkedHashSet<>();
    private final int[] keyColumns;
    private GroupKeys keys;
    private @Nullable Pane recent;

    private boolean[] changed = {};
    private long droppedBefore = Operator.NO_TIME;

    Panes(int[] keyColumns, Cells cells, Wiring wiring) {
        this.keyColumns = keyColumns;
        this.cells = cells;
        this.budget = wiring.budget();
        this.checkpointed = wiring.checkpointed();
        this.keys = new GroupKeys(keyColumns, budget);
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
            pane = new Pane(time, cells);
            byTime.put(time, pane);
        }
        recent = pane;
        return pane;
    }

    GroupKeys keys() {
        return keys;
    }

    /** Finds or makes a group's cell, which counts as changed. */
    int change(Pane pane, int key) {
        int cell = cellOf(pane, key);
        if (checkpointed && !changed[cell]) {
            changed[cell] = true;
            if (pane.changed.size() == 0) {
                changedPanes.add(pane);
            }
            pane.changed.add(key, cell);
        }
        return cell;
    }

    private int cellOf(Pane pane, int key) {
        return keys.latestTime(key) == pane.time ? keys.latestCell(key) : otherCellOf(pane, key);
    }

    private int otherCellOf(Pane pane, int key) {
        if (keys.latestTime(key) > pane.time) {
            int cell = pane.find(key);
            return cell == KeyTable.ABSENT ? add(pane, key) : cell;
        }
        int cell = add(pane, key);
        keys.setLatest(key, pane.time, cell);
        return cell;
    }

    private int add(Pane pane, int key) {
        budget.charge(BYTES_PER_CELL);
        int cell = cells.allocate();
        if (cell == changed.length) {
            changed = Arrays.copyOf(changed, 2 * cell + 8);
        }
        changed[cell] = false;
        pane.groups.add(key, cell);
        return cell;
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
        for (int i = pane.groups.size() - 1; i >= 0; i--) {
            if (keys.latestTime(pane.groups.keys().get(i)) == pane.time) {
                keys.remove(pane.groups.keys().get(i));
            }
            cells.free(pane.groups.cells().get(i));
        }
        forget(pane);
    }

    private void dropAll() {
        byTime.values().forEach(this::forget);
        byTime.clear();
        cells.freeAll();
        keys.release();
        keys = new GroupKeys(keyColumns, budget);

        changed = new boolean[0];
    }

    private void forget(Pane pane) {
        changedPanes.remove(pane);
        budget.refund(BYTES_PER_PANE + (long) BYTES_PER_CELL * pane.groups.size());
    }

    void save(CodedOutputStream out, boolean whole) throws IOException {
        Collection<Pane> written = whole ? byTime.values() : changedPanes;
        out.writeSInt64NoTag(droppedBefore);
        out.writeUInt32NoTag(written.size());
        for (Pane pane : written) {
            Groups groups = whole ? pane.groups : pane.changed;
            out.writeSInt64NoTag(pane.time);
            out.writeUInt32NoTag(groups.size());
            for (int i = 0; i < groups.size(); i++) {
                int cell = groups.cells().get(i);
                out.writeByteArrayNoTag(keys.toBytes(groups.keys().get(i)));
                cells.save(cell, out, whole);
                changed[cell] = false;
            }
            pane.changed = new Groups(cells);
        }
        changedPanes.clear();
    }

    void load(CodedInputStream in) throws IOException {
        dropBefore(in.readSInt64());
        for (int panes = in.readUInt32(); panes > 0; panes--) {
            Pane pane = at(in.readSInt64());
            for (int groups = in.readUInt32(); groups > 0; groups--) {
                cells.load(cellOf(pane, keys.intern(in.readByteArray())), in);
            }
        }
    }
}
