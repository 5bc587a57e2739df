package io.cellbus.sql.logical;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.sql.binding.Binder;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Parser;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.Statement;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.Hook;
import org.jspecify.annotations.Nullable;

/** Takes a query from its text to optimized relational algebra. */
public final class LogicalPlanner {
    private LogicalPlanner() {}

    /** Throws INVALID_ARGUMENT with the line, the column and the cause. */
    public static LogicalQuery plan(String sql, Function<String, @Nullable StreamSource> streams) {
        Statement statement = Parser.query(sql);
        RelOptCluster cluster =
                RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), new RexBuilder(new Types()));
        cluster.setMetadataQuerySupplier(NoMetadata::new);
        Binder binder = new Binder(cluster, streams);
        // Calcite simplifies expressions by rules that are not the evaluator's. This reaches the builders it makes itself.
        try (Hook.Closeable _ = Hook.REL_BUILDER_SIMPLIFY.addThread(Hook.propertyJ(false))) {
            Binder.Bound bound = binder.bind(statement.query());
            RelNode root = Optimizer.optimize(Decorrelation.apply(bound.root(), binder.correlatedAt()));
            return new LogicalQuery(root, bound.names(), statement.explain());
        } catch (CellbusException e) {
            throw e;
        } catch (CalciteContextException e) {
            throw Refusal.of(e);
        } catch (StackOverflowError e) {
            throw Refusal.at(Refusal.START, "The query nests too deeply to be planned.");
        } catch (RuntimeException | AssertionError e) {
            throw Refusal.causedBy(e, Refusal.START, "The query has a form that cannot be planned.");
        }
    }
}
