package io.cellbus.streaming.adhoc;

import static io.cellbus.platform.Futures.await;

import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.v1.Query;
import io.cellbus.platform.Futures;
import io.cellbus.streaming.runner.Queries;
import java.util.List;

/** Fixes where a run begins. For threads that may wait. */
public final class Starts {
    private Starts() {}

    /** The publish time that a start stands for. */
    public static long millisOf(Query.Start start) {
        return start == Query.Start.LATEST ? Long.MAX_VALUE : 0;
    }

    /** One for each source. A table is always read whole. */
    public static List<SourceStart> of(Queries queries, String workspace, Plan plan, long fromMillis) {
        return await(Futures.all(plan.getSourcesList().stream()
                .map(source -> queries.startOf(workspace, source.getTopic(), source.getTable() ? 0 : fromMillis))
                .toList()));
    }
}
