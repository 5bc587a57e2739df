package io.cellbus.sql.query;

import io.cellbus.api.CellbusException;
import io.cellbus.sql.logical.LogicalPlanner;
import io.cellbus.sql.logical.LogicalQuery;
import io.cellbus.sql.physical.PhysicalPlanner;
import io.cellbus.sql.syntax.Refusal;
import org.apache.calcite.runtime.CalciteContextException;

/** Compiles a query into the plan that the engine runs. Any thread that may block can call it. */
public final class QueryPlanner {
    private QueryPlanner() {}

    /**
     * A bounded plan runs over what the streams hold now. Throws INVALID_ARGUMENT with the line, the column and the
     * cause.
     */
    public static Planned plan(String sql, StreamCatalog streams, boolean bounded) {
        try {
            LogicalQuery query = LogicalPlanner.plan(sql, streams::find);
            return new Planned(PhysicalPlanner.plan(query.root(), query.names(), bounded), query.explain());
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
