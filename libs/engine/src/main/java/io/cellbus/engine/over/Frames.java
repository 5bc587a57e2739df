package io.cellbus.engine.over;

import com.google.common.math.LongMath;
import io.cellbus.api.stored.OverNode;
import io.cellbus.api.stored.SortKey;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.engine.state.RowOrder;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.math.BigDecimal;

/** Finds the bounds of the frame around a partition's next row. They only ever move on. */
final class Frames {
    private final RowOrder order;
    private final SortKey measured;
    private final Column[] other;

    Frames(OverNode node, RowOrder order) {
        this.order = order;
        this.measured = node.getOrderCount() == 0 ? SortKey.getDefaultInstance() : node.getOrder(0);
        this.other = Emitter.newColumns(measured.getColumn() + 1, 1);
    }

    long start(OverNode.Frame frame, Partition partition, long before, Column[] current) {
        if (!frame.hasFrom()) {
            return 0;
        }
        return frame.getRows()
                ? counted(partition, frame.getFrom())
                : seek(partition, before, current, frame.getFrom(), 0);
    }

    long end(OverNode.Frame frame, Partition partition, long before, Column[] current) {
        if (!frame.hasTo()) {
            return partition.size();
        }
        return frame.getRows()
                ? counted(partition, LongMath.saturatedAdd(frame.getTo(), 1))
                : seek(partition, before, current, frame.getTo(), 1);
    }

    private static long counted(Partition partition, long distance) {
        return Math.clamp(LongMath.saturatedAdd(partition.given, distance), 0, partition.size());
    }

    /** The first position whose row compares with the bound as at least {@code sign}. */
    private long seek(Partition partition, long from, Column[] current, long distance, int sign) {
        long position = from;
        while (position < partition.size() && compare(partition.row(position), current, distance) < sign) {
            position++;
        }
        return position;
    }

    private int compare(byte[] row, Column[] current, long distance) {
        if (distance == 0) {
            return -order.compare(current, 0, row);
        }
        int at = 0;
        for (Column column : other) {
            at = RowCodec.read(row, at, column, 0);
        }
        Column value = other[measured.getColumn()];
        Column own = current[measured.getColumn()];
        if (!isNumber(value) || !isNumber(own)) {
            return -order.compare(current, 0, row);
        }
        return measured.getDescending() ? compareGap(own, value, distance) : compareGap(value, own, distance);
    }

    private static boolean isNumber(Column column) {
        return Kind.isDecimal(column.kind(0)) || column.kind(0) == Kind.DOUBLE;
    }

    private static int compareGap(Column later, Column earlier, long distance) {
        if (later.kind(0) == Kind.DOUBLE) {
            return Double.compare(later.getDouble(0) - earlier.getDouble(0), (double) distance);
        }
        if (later.kind(0) == Kind.EXACT && earlier.kind(0) == Kind.EXACT && later.scale(0) + earlier.scale(0) == 0) {
            return Long.compare(LongMath.saturatedSubtract(later.getLong(0), earlier.getLong(0)), distance);
        }
        return later.getDecimal(0).subtract(earlier.getDecimal(0)).compareTo(BigDecimal.valueOf(distance));
    }
}
