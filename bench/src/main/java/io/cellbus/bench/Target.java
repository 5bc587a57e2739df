package io.cellbus.bench;

import io.cellbus.bench.load.Metric;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/** Cellbus is to be this many times as good as the best of the rivals. */
record Target(Metric metric, double factor, List<Side> rivals) {
    /** Above 1 when our side is the better. Empty unless it and every rival were measured. */
    OptionalDouble ratio(Side ours, Map<Side, Measurement> measured) {
        Measurement our = measured.get(ours);
        if (our == null || !measured.keySet().containsAll(rivals)) {
            return OptionalDouble.empty();
        }
        double figure = our.median(metric);
        return rivals.stream()
                .mapToDouble(
                        rival -> Objects.requireNonNull(measured.get(rival)).median(metric))
                .map(theirs -> metric.isLatency() ? theirs / figure : figure / theirs)
                .min();
    }
}
