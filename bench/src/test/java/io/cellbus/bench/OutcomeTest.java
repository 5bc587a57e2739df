package io.cellbus.bench;

import static io.cellbus.bench.Side.CELLBUS;
import static io.cellbus.bench.Side.CELLBUS_REST;
import static io.cellbus.bench.Side.KAFKA;
import static io.cellbus.bench.Side.KAFKA_FSYNC;
import static io.cellbus.bench.Side.NATS;
import static io.cellbus.bench.Side.RABBITMQ;
import static io.cellbus.bench.load.Metric.P50_MILLIS;
import static io.cellbus.bench.load.Metric.P99_MILLIS;
import static io.cellbus.bench.load.Metric.PUBLISH_RATE;
import static io.cellbus.bench.load.Metric.PULL_RATE;
import static io.cellbus.bench.load.Metric.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cellbus.bench.load.Metric;
import io.cellbus.bench.load.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutcomeTest {
    @Test
    void medianIgnoresOrderAndOutliers() {
        assertThat(rates(900, 1, 20).median(RATE)).isEqualTo(20);
        assertThat(rates(40, 10).median(RATE)).isEqualTo(25);
        assertThat(rates(7).median(RATE)).isEqualTo(7);
    }

    @Test
    void ratioIsOfMediansAgainstTheBestRival() {
        Outcome outcome = outcome(
                "W4",
                Map.of(CELLBUS, rates(1, 600, 700), KAFKA, rates(200), NATS, rates(300, 9000, 2), RABBITMQ, rates(80)));

        assertThat(outcome.ratio()).contains(2.0);
        assertThat(outcome.met()).isTrue();
    }

    @Test
    void aMissedSecondTargetLeavesTheRatioButFailsTheWorkload() {
        Outcome outcome = outcome("W2", Map.of(CELLBUS, rates(300), KAFKA_FSYNC, rates(100), KAFKA, rates(400)));

        assertThat(outcome.ratio()).contains(3.0);
        assertThat(outcome.met()).isFalse();
    }

    @Test
    void lowerLatencyIsBetterAndEachPercentileHasItsOwnBestRival() {
        Outcome outcome = outcome(
                "W6",
                Map.of(
                        CELLBUS, figures(Map.of(P50_MILLIS, 0.25, P99_MILLIS, 2.0)),
                        KAFKA_FSYNC, figures(Map.of(P50_MILLIS, 0.75, P99_MILLIS, 1.0)),
                        RABBITMQ, figures(Map.of(P50_MILLIS, 0.5, P99_MILLIS, 4.0))));

        assertThat(outcome.verdicts()).extracting(Outcome.Verdict::ratio).containsExactly(2.0, 0.5);
        assertThat(outcome.ratio()).contains(0.5);
        assertThat(outcome.met()).isFalse();
    }

    @Test
    void restIsJudgedByItsSlowerHalf() {
        Outcome outcome = outcome(
                "W11",
                Map.of(
                        CELLBUS_REST, figures(Map.of(PUBLISH_RATE, 90.0, PULL_RATE, 120.0)),
                        CELLBUS, figures(Map.of(PUBLISH_RATE, 100.0, PULL_RATE, 200.0))));

        assertThat(outcome.ratio()).contains(0.6);
        assertThat(outcome.met()).isTrue();
    }

    @Test
    void thereIsNoRatioWhileARivalIsMissing() {
        assertThat(outcome("W4", Map.of(CELLBUS, rates(900), RABBITMQ, rates(1)))
                        .ratio())
                .isEmpty();
        assertThat(outcome("W2", Map.of(CELLBUS, rates(900), KAFKA, rates(1))).ratio())
                .isEmpty();
    }

    @Test
    void resultsReplaceTheirOwnWorkloadAndKeepTheOthers(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("results.json");
        new Results(file).put(outcome("W3", Map.of(CELLBUS, rates(50, 10, 30), KAFKA, rates(10))));
        new Results(file).put(outcome("W5", Map.of(CELLBUS, rates(50), KAFKA, rates(10))));
        new Results(file).put(outcome("W5", Map.of(CELLBUS, rates(60))));

        JsonNode results = new ObjectMapper().readTree(file.toFile());
        assertThat(results.at("/W3/ratio").asDouble()).isEqualTo(3.0);
        assertThat(results.at("/W3/met").asBoolean()).isTrue();
        assertThat(results.at("/W3/sides/cellbus/runs/1/figures/rate").asDouble())
                .isEqualTo(10);
        assertThat(results.at("/W5/sides/cellbus/median/rate").asDouble()).isEqualTo(60);
        assertThat(results.get("W5").has("ratio")).isFalse();
    }

    private static Outcome outcome(String id, Map<Side, Measurement> measured) {
        Workload workload = Workload.named(id);
        return new Outcome(workload, workload.timing(), measured);
    }

    private static Measurement rates(double... rates) {
        return new Measurement(
                "1",
                Arrays.stream(rates)
                        .mapToObj(rate -> new Run(1, 1, false, Map.of(RATE, rate)))
                        .toList());
    }

    private static Measurement figures(Map<Metric, Double> figures) {
        return new Measurement("1", List.of(new Run(1, 1, false, figures)));
    }
}
