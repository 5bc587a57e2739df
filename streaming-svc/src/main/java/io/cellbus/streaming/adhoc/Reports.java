package io.cellbus.streaming.adhoc;

import io.cellbus.api.v1.SqlFaults;
import io.cellbus.engine.flow.Counters;
import io.cellbus.streaming.runner.TransientRun;

/** How a query that is not saved tells of the messages that it left out. */
final class Reports {
    static final int MAX_WARNINGS = 10;

    private Reports() {}

    static SqlFaults faultsOf(TransientRun run) {
        Counters counts = run.counters();
        return SqlFaults.newBuilder()
                .setLate(counts.late())
                .setUndecodable(counts.undecodable())
                .setAhead(counts.ahead())
                .setFailed(counts.failed())
                .setRefused(counts.refused())
                .setLost(run.lost())
                .build();
    }
}
