package io.cellbus.sql.algebra;

import io.cellbus.api.stored.Windowing;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Gives each row, then window_start and window_end, once for each of its windows. */
public final class Windowed extends Widening {
    private final Windowing windowing;

    public Windowed(RelNode input, Windowing windowing, RelDataType added, SqlParserPos place) {
        super(input, windowing, added, place);
        this.windowing = windowing;
    }

    public Windowing windowing() {
        return windowing;
    }

    /** A row that is filtered out may still hold a session together. */
    @Override
    public ImmutableBitSet filterable() {
        return windowing.getKind() == Windowing.Kind.SESSION
                ? ImmutableBitSet.of(windowing.getSessionKeysList())
                : inputColumns();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Windowed(sole(inputs), windowing, added(), place());
    }
}
