package io.cellbus.bench;

import static java.util.stream.Collectors.joining;

import io.cellbus.bench.load.Metric;
import io.cellbus.bench.load.Run;
import java.util.Map;
import java.util.TreeMap;

/** Results as text. */
final class Table {
    static final String CAPPED = "  (ended early, at its limit of bytes)";

    private Table() {}

    static String of(Outcome outcome) {
        StringBuilder text = new StringBuilder();
        text.append("%n%s  %s (median of %d)%n"
                .formatted(
                        outcome.workload().id(),
                        outcome.workload().title(),
                        outcome.timing().runs()));
        outcome.measured()
                .forEach((side, measurement) -> text.append("  %-16s %s%s%n"
                        .formatted(
                                side.label(),
                                figures(measurement.medians()),
                                measurement.runs().stream().anyMatch(Run::capped) ? CAPPED : "")));
        for (Outcome.Verdict verdict : outcome.verdicts()) {
            Target target = verdict.target();
            text.append("  %-6s %.2fx, target %.1fx: %s against %s%s%n"
                    .formatted(
                            verdict.met() ? "met" : "MISSED",
                            verdict.ratio(),
                            target.factor(),
                            name(target.metric()),
                            target.rivals().size() > 1 ? "the best of " : "",
                            target.rivals().stream().map(Side::label).collect(joining(", "))));
        }
        return text.toString();
    }

    static String figures(Map<Metric, Double> figures) {
        return new TreeMap<>(figures)
                .entrySet().stream()
                        .map(figure -> figure(figure.getKey(), figure.getValue()))
                        .collect(joining("   "));
    }

    private static String figure(Metric metric, double value) {
        String format = switch (metric) {
            case RATE, PUBLISH_RATE, PULL_RATE, PROJECT_RATE, FILTER_RATE, TUMBLE_RATE, HOP_RATE -> "%s %,10.0f/s";
            case P50_MILLIS, P99_MILLIS -> "%s %6.3f ms";
            case BACKLOG -> "%s %,9.0f";
            case STORED_MIB, HEAP_MIB, DATABASE_MIB -> "%s %,5.0f MiB";
            case CPU_PERCENT -> "%s %.2f%% of a core";
        };
        return format.formatted(name(metric), value);
    }

    private static String name(Metric metric) {
        return switch (metric) {
            case RATE -> "rate";
            case PUBLISH_RATE -> "publish";
            case PULL_RATE -> "pull";
            case PROJECT_RATE -> "project";
            case FILTER_RATE -> "filter";
            case TUMBLE_RATE -> "tumble";
            case HOP_RATE -> "hop";
            case P50_MILLIS -> "p50";
            case P99_MILLIS -> "p99";
            case BACKLOG -> "backlog";
            case STORED_MIB -> "stored";
            case HEAP_MIB -> "heap";
            case DATABASE_MIB -> "database";
            case CPU_PERCENT -> "CPU";
        };
    }
}
