package io.cellbus.bench.load;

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
}
