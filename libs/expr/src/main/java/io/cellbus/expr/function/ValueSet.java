package io.cellbus.expr.function;

import io.cellbus.expr.value.Order;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.RowFunction;
import java.util.List;

/** Tells whether its argument is among constants of the same type, by a hash table with open addressing. */
final class ValueSet implements RowFunction.Kernel {
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final Column slots;
    private final int slotBits;
    private final boolean hasNull;

    ValueSet(List<Constant> members) {
        slotBits = Integer.SIZE - Integer.numberOfLeadingZeros(3 * members.size());
        slots = new Column(1 << slotBits);
        hasNull = members.stream().anyMatch(member -> member.value().isNull(0));
        for (Constant member : members) {
            if (!member.value().isNull(0)) {
                slots.copy(slotOf(member.value(), 0), member.value(), 0);
            }
        }
    }

    @Override
    public void apply(Call call) {
        boolean found = !slots.isNull(slotOf(call.column(0), call.row()));
        if (found || !hasNull) {
            call.giveBoolean(found);
        }
    }

    /** The slot that has the value, or the free one where it belongs. */
    private int slotOf(Column column, int row) {
        int slot = (int) ((Order.hash(column, row) * GOLDEN_RATIO) >>> (Long.SIZE - slotBits));
        while (!slots.isNull(slot) && Order.compare(slots, slot, column, row) != 0) {
            slot = (slot + 1) & ((1 << slotBits) - 1);
        }
        return slot;
    }
}
