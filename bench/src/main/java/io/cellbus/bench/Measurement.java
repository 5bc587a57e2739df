package io.cellbus.bench;

import com.google.common.math.Quantiles;
import io.cellbus.bench.load.Metric;
import io.cellbus.bench.load.Run;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One side's timed runs of one workload. */
record Measurement(String version, List<Run> runs) {
    double median(Metric metric) {
        return Quantiles.median()
                .compute(runs.stream().map(run -> run.figures().get(metric)).toList());
    }

    Map<Metric, Double> medians() {
        Map<Metric, Double> medians = new TreeMap<>();
        runs.getFirst().figures().keySet().forEach(metric -> medians.put(metric, median(metric)));
        return medians;
    }
}
