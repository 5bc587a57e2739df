package io.cellbus.sql.binding;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.jspecify.annotations.Nullable;

/** ORDER BY, OFFSET and LIMIT, which the parser keeps outside the query that they follow. */
record Ordering(
        List<OrderItem> keys,
        @Nullable SqlNode offset,
        @Nullable SqlNode limit) {
    static final Ordering NONE = new Ordering(List.of(), null, null);

    static Ordering of(SqlOrderBy written) {
        return new Ordering(written.orderList.stream().map(OrderItem::of).toList(), written.offset, written.fetch);
    }

    boolean isEmpty() {
        return keys.isEmpty() && offset == null && limit == null;
    }

    /** Takes the column of each key. */
    RelNode apply(RelNode rows, List<Integer> columns) {
        Map<Integer, RelFieldCollation> collation = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            collation.putIfAbsent(columns.get(i), keys.get(i).collation(columns.get(i)));
        }
        RexBuilder rex = rows.getCluster().getRexBuilder();
        return isEmpty()
                ? rows
                : LogicalSort.create(
                        rows,
                        RelCollations.of(List.copyOf(collation.values())),
                        count(rex, offset, "OFFSET"),
                        count(rex, limit, "LIMIT"));
    }

    private static @Nullable RexNode count(RexBuilder rex, @Nullable SqlNode written, String clause) {
        return written == null ? null : rex.makeBigintLiteral(BigDecimal.valueOf(Constants.count(written, clause)));
    }
}
