package io.cellbus.sql.algebra;

import io.cellbus.api.stored.OverNode;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Gives each row, and then the calls that share one PARTITION BY and ORDER BY. */
public final class Over extends Widening {
    private final OverNode node;

    public Over(RelNode input, OverNode node, RelDataType added, SqlParserPos place) {
        super(input, node, added, place);
        this.node = node;
    }

    public OverNode node() {
        return node;
    }

    @Override
    public ImmutableBitSet filterable() {
        return ImmutableBitSet.of(node.getPartitionList());
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Over(sole(inputs), node, added(), place());
    }
}
