package io.cellbus.bench.load;

import com.google.common.math.Quantiles;
import java.util.HashMap;
import java.util.Map;

/**
 * One timed run.
 *
 * @param capped its limit of bytes ended it before its time was up
 */
public record Run(long messages, double seconds, boolean capped, Map<Metric, Double> figures) {
    static Run ofRate(long messages, long nanos, boolean capped) {
        return new Run(messages, nanos / 1e9, capped, Map.of(Metric.RATE, messages * 1e9 / nanos));
    }

    /** Adds the percentiles of these latencies, which are in nanoseconds. */
    Run withLatencies(long[] nanos) {
        Map<Metric, Double> all = new HashMap<>(figures);
        all.put(Metric.P50_MILLIS, percentileMillis(50, nanos));
        all.put(Metric.P99_MILLIS, percentileMillis(99, nanos));
        return new Run(messages, seconds, capped, all);
    }

    private static double percentileMillis(int percentile, long[] nanos) {
        return Quantiles.percentiles().index(percentile).compute(nanos) / 1e6;
    }
}
