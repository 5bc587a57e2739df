package io.cellbus.sql.algebra;

import com.google.protobuf.Message;
import java.util.HexFormat;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Gives its input's columns and then some of its own, as a finished part of the plan says. */
public abstract class Widening extends SingleRel {
    private final Message definition;
    private final RelDataType added;
    private final SqlParserPos place;

    Widening(RelNode input, Message definition, RelDataType added, SqlParserPos place) {
        super(input.getCluster(), input.getTraitSet(), input);
        this.definition = definition;
        this.added = added;
        this.place = place;
    }

    public SqlParserPos place() {
        return place;
    }

    /** The columns on which a filter gives the same result before this as after it. */
    public abstract ImmutableBitSet filterable();

    /** Its own columns. */
    public RelDataType added() {
        return added;
    }

    ImmutableBitSet inputColumns() {
        return ImmutableBitSet.range(getInput().getRowType().getFieldCount());
    }

    @Override
    protected RelDataType deriveRowType() {
        return getCluster()
                .getTypeFactory()
                .builder()
                .addAll(getInput().getRowType().getFieldList())
                .addAll(added.getFieldList())
                .uniquify()
                .build();
    }

    /** Calcite tells nodes apart by these. */
    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer).item("definition", HexFormat.of().formatHex(definition.toByteArray()));
    }
}
