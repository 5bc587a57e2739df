package io.cellbus.sql.logical;

import com.google.common.collect.ImmutableList;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.MetadataHandlerProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells Calcite's rules nothing about keys, sizes or predicates. Its own answers come from generated code, and take the
 * rows to be a finite table and the expressions to have its own meaning.
 */
final class NoMetadata extends RelMetadataQuery {
    NoMetadata() {
        super(new MetadataHandlerProvider() {
            @Override
            @SuppressWarnings("NullAway")
            public <H extends MetadataHandler<?>> H handler(Class<H> kind) {
                return null;
            }
        });
    }

    @Override
    public @Nullable Boolean areColumnsUnique(RelNode rel, ImmutableBitSet columns, boolean ignoreNulls) {
        return null;
    }

    @Override
    public @Nullable Boolean areColumnsUnique(RelNode rel, ImmutableBitSet columns) {
        return null;
    }

    /** This and the cost are asked for only when Calcite logs at TRACE. */
    @Override
    public Double getRowCount(RelNode rel) {
        return Double.NaN;
    }

    @Override
    public @Nullable RelOptCost getCumulativeCost(RelNode rel) {
        return null;
    }

    @Override
    public @Nullable Double getMaxRowCount(RelNode rel) {
        return null;
    }

    @Override
    public @Nullable Boolean isEmpty(RelNode rel) {
        return null;
    }

    @Override
    public ImmutableList<RelCollation> collations(RelNode rel) {
        return ImmutableList.of();
    }

    @Override
    public RelOptPredicateList getPulledUpPredicates(RelNode rel) {
        return RelOptPredicateList.EMPTY;
    }

    @Override
    public Boolean isVisibleInExplain(RelNode rel, SqlExplainLevel level) {
        return true;
    }
}
