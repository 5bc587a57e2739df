package io.cellbus.bench.sql;

import io.cellbus.bench.driver.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.TableEnvironment;

/** Flink's SQL on a MiniCluster in this JVM, with a subtask for each partition and no checkpoints. */
public final class FlinkRunner implements SqlRunner {
    private static final Map<String, String> SETTINGS = Map.of(
            "parallelism.default", Integer.toString(Bids.PARTITIONS),
            "pipeline.object-reuse", "true",
            "table.optimizer.agg-phase-strategy", "TWO_PHASE",
            "table.local-time-zone", "UTC",
            "taskmanager.memory.managed.size", "512m");

    private final List<byte[]> bids = new ArrayList<>();

    @Override
    public String version() {
        return EnvironmentInformation.getVersion();
    }

    @Override
    public double rate(BidQuery query, int count, Tally expected) throws Exception {
        while (bids.size() < count) {
            bids.add(Bids.json(bids.size()));
        }
        TableEnvironment tables = TableEnvironment.create(Configuration.fromMap(SETTINGS));
        // Only the fields that the query needs, so that Flink's parser skips the rest.
        String columns = query.fields().stream().map(field -> field + " BIGINT").collect(Collectors.joining(", "));
        String time =
                query.hasWindows() ? ", t AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR t AS t - INTERVAL '5' SECOND" : "";
        tables.executeSql("CREATE TABLE bids (" + columns + time + ") WITH ('connector' = 'bench', 'format' = 'json')");
        FlinkJob job = FlinkJob.begin(bids.subList(0, count).toArray(byte[][]::new));
        tables.executeSql("CREATE TABLE results WITH ('connector' = 'bench', 'format' = 'json') AS " + query.sql)
                .await();
        job.rows().requireSameAs(expected);
        return job.rate();
    }

    @Override
    public void close() {
        // Each job's MiniCluster ends with it.
    }
}
