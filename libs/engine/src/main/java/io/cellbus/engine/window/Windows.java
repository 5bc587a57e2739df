package io.cellbus.engine.window;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.value.Times;
import io.cellbus.expr.vector.Column;

/** Makes the operators of window nodes. */
public final class Windows {
    /** So that no sum of times and lengths overflows. */
    private static final long MAX_LENGTH = 10_000 * 366 * Times.DAY;

    private Windows() {}

    public static Operator of(PlanNode node, Wiring wiring) {
        Windowing windowing = node.getWindow().getWindowing();
        return windowing.getKind() == Windowing.Kind.SESSION
                ? new SessionOperator<>(
                        windowing,
                        windowing.getSessionKeysList(),
                        new SessionRows(node.getTypesCount(), wiring),
                        wiring)
                : new GridWindows(windowing, node.getTypesCount(), wiring);
    }

    static long checkedLength(long length) {
        if (length <= 0 || length > MAX_LENGTH) {
            throw new CellbusException(
                    Reason.INVALID_ARGUMENT,
                    "A window's size, slide or gap must be positive and at most 10,000 years.");
        }
        return length;
    }

    /** Sets window_start, in the given column, and window_end after it. */
    public static void setBounds(Column[] columns, int first, int row, long start, long end) {
        columns[first].setLong(row, start);
        columns[first + 1].setLong(row, end);
    }
}
