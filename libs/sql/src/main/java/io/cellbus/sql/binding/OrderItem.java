package io.cellbus.sql.binding;

import io.cellbus.api.stored.SortKey;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** One key of an ORDER BY. Unless it says otherwise, NULL is greater than any value. */
record OrderItem(SqlNode value, boolean descending, boolean nullsFirst) {
    static OrderItem of(SqlNode written) {
        return switch (written.getKind()) {
            case DESCENDING -> new OrderItem(((SqlCall) written).operand(0), true, true);
            case NULLS_FIRST, NULLS_LAST -> {
                OrderItem inner = of(((SqlCall) written).operand(0));
                yield new OrderItem(inner.value, inner.descending, written.getKind() == SqlKind.NULLS_FIRST);
            }
            default -> new OrderItem(written, false, false);
        };
    }

    SortKey sortKey(int column) {
        return SortKey.newBuilder()
                .setColumn(column)
                .setDescending(descending)
                .setNullsFirst(nullsFirst)
                .build();
    }

    RelFieldCollation collation(int column) {
        return new RelFieldCollation(
                column,
                descending ? RelFieldCollation.Direction.DESCENDING : RelFieldCollation.Direction.ASCENDING,
                nullsFirst ? RelFieldCollation.NullDirection.FIRST : RelFieldCollation.NullDirection.LAST);
    }
}
