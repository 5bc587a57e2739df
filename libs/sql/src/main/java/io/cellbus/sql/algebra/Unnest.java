package io.cellbus.sql.algebra;

import io.cellbus.api.stored.UnnestNode;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Gives each row once for each element of an array, then the element, and perhaps its position. */
public final class Unnest extends Widening {
    private final UnnestNode node;

    public Unnest(RelNode input, UnnestNode node, RelDataType added, SqlParserPos place) {
        super(input, node, added, place);
        this.node = node;
    }

    public UnnestNode node() {
        return node;
    }

    @Override
    public ImmutableBitSet filterable() {
        return inputColumns();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Unnest(sole(inputs), node, added(), place());
    }
}
