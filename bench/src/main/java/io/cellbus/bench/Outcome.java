package io.cellbus.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A workload's measurements, held against its targets. */
record Outcome(Workload workload, Timing timing, Map<Side, Measurement> measured) {
    record Verdict(Target target, double ratio) {
        boolean met() {
            return ratio >= target.factor();
        }
    }

    /** One for each target whose sides were all measured. */
    List<Verdict> verdicts() {
        return workload.targets().stream()
                .flatMap(target -> target.ratio(workload.sides().getFirst(), measured).stream()
                        .mapToObj(ratio -> new Verdict(target, ratio)))
                .toList();
    }

    /** The ratio of the target with the highest factor; of several, the lowest. Empty if a side was left out. */
    Optional<Double> ratio() {
        List<Verdict> verdicts = verdicts();
        if (verdicts.size() < workload.targets().size()) {
            return Optional.empty();
        }
        return verdicts.stream()
                .min(Comparator.comparingDouble((Verdict verdict) -> -verdict.target.factor())
                        .thenComparingDouble(Verdict::ratio))
                .map(Verdict::ratio);
    }

    boolean met() {
        return ratio().isPresent() && verdicts().stream().allMatch(Verdict::met);
    }
}
