package io.cellbus.sql.logical;

import io.cellbus.api.stored.StreamSource;
import io.cellbus.sql.binding.Binder;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Parser;
import io.cellbus.sql.syntax.Statement;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rex.RexBuilder;
import org.jspecify.annotations.Nullable;

/** Takes a query from its text to optimized relational algebra. */
public final class LogicalPlanner {
    private LogicalPlanner() {}

    public static LogicalQuery plan(String sql, Function<String, @Nullable StreamSource> streams) {
        Statement statement = Parser.query(sql);
        RelOptCluster cluster =
                RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), new RexBuilder(new Types()));
        cluster.setMetadataQuerySupplier(NoMetadata::new);
        Binder.Bound bound = new Binder(cluster, streams).bind(statement.query());
        return new LogicalQuery(Optimizer.optimize(bound.root()), bound.names(), statement.explain());
    }
}
