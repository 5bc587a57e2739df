package io.cellbus.engine.held;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Rows by sort key, and then by another order. Those that come in order, as most do in a stream, cost constant time.
 * Rows that have been removed are passed over. For one thread.
 */
public final class DueQueue {
    private static final int LEAST_SWEPT = 64;

    private final Comparator<HeldRow> order;
    private final ArrayDeque<HeldRow> inOrder = new ArrayDeque<>(0);
    private final PriorityQueue<HeldRow> others;
    private int sweepAt = LEAST_SWEPT;

    /** @param ties orders rows with the same sort key. Those that it finds equal stay in the order of arrival. */
    public DueQueue(Comparator<HeldRow> ties) {
        this.order = (first, second) -> {
            if (first.sortKey != second.sortKey) {
                return Long.compare(first.sortKey, second.sortKey);
            }
            int sign = ties.compare(first, second);
            return sign != 0 ? sign : Long.compare(first.number, second.number);
        };
        this.others = new PriorityQueue<>(order);
    }

    /** A row that is also in a tree must have the same sort key there. */
    public void add(HeldRow row, long sortKey) {
        row.sortKey = sortKey;
        if (inOrder.size() + others.size() >= sweepAt) {
            inOrder.removeIf(HeldRow::isRemoved);
            others.removeIf(HeldRow::isRemoved);
            sweepAt = LEAST_SWEPT + (inOrder.size() + others.size()) / 2 * 3;
        }
        if (inOrder.isEmpty() || order.compare(inOrder.getLast(), row) < 0) {
            inOrder.addLast(row);
        } else {
            others.add(row);
        }
    }

    /** The first row that has not been removed. */
    public @Nullable HeldRow first() {
        HeldRow one = firstOf(inOrder);
        HeldRow other = firstOf(others);
        return one == null || (other != null && order.compare(other, one) < 0) ? other : one;
    }

    private static @Nullable HeldRow firstOf(Queue<HeldRow> queue) {
        while (!queue.isEmpty() && queue.element().removed) {
            queue.remove();
        }
        return queue.peek();
    }
}
