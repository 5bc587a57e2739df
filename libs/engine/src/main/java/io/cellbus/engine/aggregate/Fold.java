package io.cellbus.engine.aggregate;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.expr.vector.Column;
import java.io.IOException;

/** The state of one aggregate function in each of many slots. It is given only the rows that count. */
interface Fold {
    /** Besides what it charges itself. */
    int bytesPerSlot();

    /** New slots are empty. With 0 it lets go of everything, and its owner refunds it. */
    void resize(int slots);

    /** A sign of 1 adds the row, and -1 retracts it. */
    void change(int slot, Column[] columns, int row, int sign);

    /** An override gives the compiler a loop of its own to specialize. */
    default void addAll(int[] slots, Column[] columns, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            change(slots[i], columns, rows[i], 1);
        }
    }

    /** Adds a slot of a fold that was made as this one was, and leaves that slot as it is. */
    void merge(int slot, Fold from, int fromSlot);

    default void mergeAll(int[] slots, Fold from, int[] fromSlots, int count) {
        for (int i = 0; i < count; i++) {
            merge(slots[i], from, fromSlots[i]);
        }
    }

    /** Throws {@link Fault#FAILED} if it is out of range. */
    void result(int slot, Column out, int row);

    void reset(int slot);

    void save(int slot, CodedOutputStream out, boolean whole) throws IOException;

    void load(int slot, CodedInputStream in) throws IOException;
}
