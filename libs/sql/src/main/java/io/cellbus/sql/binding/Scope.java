package io.cellbus.sql.binding;

import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * One SELECT as it is built up, clause by clause. Whatever is not scalar (a subquery, an OVER call) adds columns at the
 * end of its row. Names always stand for the row of FROM, so once it is grouped, a bound expression is over that row
 * followed by the grouped one, and {@link #settle} turns it into one over the latter.
 */
final class Scope {
    private final Surroundings surroundings;
    private final ColumnIndex names;
    private final RelDataType fromRow;
    /** The aggregates and OVER calls that have been computed. */
    private final IdentityHashMap<SqlNode, Value> computed = new IdentityHashMap<>();

    private final IdentityHashMap<RexNode, SqlParserPos> places = new IdentityHashMap<>();
    private final Map<RexNode, Integer> projected = new HashMap<>();
    private final List<RexNode> pending = new ArrayList<>();
    private Map<RexNode, Integer> keys = Map.of();
    /** Of the row before it was grouped, or 0. */
    private int ungroupedWidth;

    private RelNode rel;
    /** The rows before the last subqueries were attached. */
    private RelNode base;

    Scope(Relation from, Surroundings surroundings) {
        this.surroundings = surroundings;
        this.names = new ColumnIndex(from.columns());
        this.fromRow = from.rel().getRowType();
        this.rel = from.rel();
        this.base = rel;
    }

    Surroundings surroundings() {
        return surroundings;
    }

    Binder binder() {
        return surroundings.binder();
    }

    ColumnIndex names() {
        return names;
    }

    RelNode rel() {
        if (!pending.isEmpty()) {
            List<RexNode> values = new ArrayList<>(binder().rex().identityProjects(rel.getRowType()));
            values.addAll(pending);
            pending.clear();
            rel = binder().project(rel, values, rel.getRowType().getFieldNames());
        }
        return rel;
    }

    int width() {
        return rel.getRowType().getFieldCount() + pending.size();
    }

    /** The new rows begin with the same columns. */
    void become(RelNode next) {
        rel = next;
        base = next;
    }

    /** The same, where the new rows are the old ones with a subquery's columns. */
    void attach(RelNode next) {
        rel = next;
    }

    /** The same rows, with at least their first so many columns, for as little work as may be. */
    RelNode rowsWith(int columns) {
        return base.getRowType().getFieldCount() >= columns ? base : rel();
    }

    void filter(RexNode condition) {
        RexNode settled = settle(condition);
        if (!settled.isAlwaysTrue()) {
            become(LogicalFilter.create(rel(), settled));
        }
    }

    Value read(NamedColumn column, SqlParserPos place) {
        Value value = column.in(fromRow);
        places.put(value.rex(), place);
        return value;
    }

    /** A column of the row as it is now. */
    RexNode reference(int index) {
        return new RexInputRef(
                ungroupedWidth + index,
                rel().getRowType().getFieldList().get(index).getType());
    }

    /** The index of a column that holds the value, which is added if need be. */
    int columnOf(RexNode value) {
        RexNode settled = settle(value);
        if (settled instanceof RexInputRef column) {
            return column.getIndex();
        }
        return projected.computeIfAbsent(settled, _ -> {
            pending.add(settled);
            return width() - 1;
        });
    }

    void remember(SqlNode call, int index, @Nullable Shape shape) {
        computed.put(call, new Value(reference(index), shape, Value.Role.NONE));
    }

    @Nullable
    Value computed(SqlNode call) {
        return computed.get(call);
    }

    /** The keys are in the order of the aggregate's first columns. */
    void group(RelNode aggregate, List<RexNode> groupKeys) {
        ungroupedWidth = width();
        keys = new HashMap<>();
        for (RexNode key : groupKeys) {
            keys.put(key, keys.size());
        }
        projected.clear();
        become(aggregate);
    }

    /** Whether GROUP BY has left the column behind. */
    boolean hasLost(NamedColumn column) {
        return ungroupedWidth > 0 && !keys.containsKey(column.in(fromRow).rex());
    }

    RexNode settle(RexNode bound) {
        return ungroupedWidth == 0 ? bound : bound.accept(new Regrouping());
    }

    private final class Regrouping extends RexShuttle {
        @Override
        public RexNode visitCall(RexCall call) {
            Integer key = keys.get(call);
            return key == null ? super.visitCall(call) : RexInputRef.of(key, rel.getRowType());
        }

        @Override
        public RexNode visitInputRef(RexInputRef column) {
            if (column.getIndex() >= ungroupedWidth) {
                return new RexInputRef(column.getIndex() - ungroupedWidth, column.getType());
            }
            Integer key = keys.get(column);
            if (key == null) {
                throw Refusal.at(
                        places.getOrDefault(column, Refusal.START),
                        "The column " + Refusal.excerpt(names.nameAt(column.getIndex()))
                                + " must be in GROUP BY or inside an aggregate.");
            }
            return RexInputRef.of(key, rel.getRowType());
        }
    }
}
