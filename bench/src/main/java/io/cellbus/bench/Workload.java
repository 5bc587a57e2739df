package io.cellbus.bench;

import static io.cellbus.bench.Side.CELLBUS;
import static io.cellbus.bench.Side.CELLBUS_512M;
import static io.cellbus.bench.Side.CELLBUS_AD_HOC;
import static io.cellbus.bench.Side.CELLBUS_ENGINE;
import static io.cellbus.bench.Side.CELLBUS_HOT;
import static io.cellbus.bench.Side.CELLBUS_MINIO;
import static io.cellbus.bench.Side.CELLBUS_REST;
import static io.cellbus.bench.Side.CELLBUS_TOPICS;
import static io.cellbus.bench.Side.CELLBUS_WARM;
import static io.cellbus.bench.Side.FLINK;
import static io.cellbus.bench.Side.KAFKA;
import static io.cellbus.bench.Side.KAFKA_FSYNC;
import static io.cellbus.bench.Side.NATS;
import static io.cellbus.bench.Side.RABBITMQ;
import static io.cellbus.bench.Side.RABBITMQ_CLASSIC;
import static io.cellbus.bench.load.Metric.FILTER_RATE;
import static io.cellbus.bench.load.Metric.HOP_RATE;
import static io.cellbus.bench.load.Metric.P50_MILLIS;
import static io.cellbus.bench.load.Metric.P99_MILLIS;
import static io.cellbus.bench.load.Metric.PROJECT_RATE;
import static io.cellbus.bench.load.Metric.PUBLISH_RATE;
import static io.cellbus.bench.load.Metric.PULL_RATE;
import static io.cellbus.bench.load.Metric.RATE;
import static io.cellbus.bench.load.Metric.TUMBLE_RATE;

import io.cellbus.bench.load.AwaitedPublish;
import io.cellbus.bench.load.BatchCalls;
import io.cellbus.bench.load.BulkPublish;
import io.cellbus.bench.load.Compaction;
import io.cellbus.bench.load.FilterScan;
import io.cellbus.bench.load.Idle;
import io.cellbus.bench.load.Load;
import io.cellbus.bench.load.Payloads;
import io.cellbus.bench.load.QueueDrain;
import io.cellbus.bench.load.Replay;
import io.cellbus.bench.load.Routing;
import io.cellbus.bench.load.Soak;
import io.cellbus.bench.load.SqlQueries;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A row of the table of workloads and targets.
 *
 * @param sides the first is the one that the targets judge
 */
record Workload(
        String id, String title, Supplier<Load<?>> load, Timing timing, List<Side> sides, List<Target> targets) {
    /** Workloads with the same instance of a load, and the same timing, share their peers' figures. */
    private static final Supplier<Load<?>> SMALL_BULK = bulk(100);

    private static final Timing USUAL = new Timing(8, 3, 3);

    /** With one message a request, a JVM takes longer to reach its compiled code. */
    private static final Timing SMALL_REQUESTS = new Timing(20, 3, 3);

    private static final Target TWICE_KAFKA_WITH_FSYNC = new Target(RATE, 2, List.of(KAFKA_FSYNC));
    private static final List<Target> BULK_TARGETS =
            List.of(TWICE_KAFKA_WITH_FSYNC, new Target(RATE, 1, List.of(KAFKA)));

    static final List<Workload> ALL = List.of(
            new Workload(
                    "W1",
                    "Bulk publish, 100 B",
                    SMALL_BULK,
                    USUAL,
                    List.of(CELLBUS, KAFKA_FSYNC, KAFKA, NATS, RABBITMQ),
                    BULK_TARGETS),
            new Workload(
                    "W1-minio",
                    "Bulk publish, 100 B, stored in MinIO",
                    SMALL_BULK,
                    USUAL,
                    List.of(CELLBUS_MINIO, KAFKA_FSYNC, KAFKA),
                    BULK_TARGETS),
            new Workload(
                    "W12",
                    "Bulk publish, 100 B, on a 512 MB heap",
                    SMALL_BULK,
                    USUAL,
                    List.of(CELLBUS_512M, KAFKA_FSYNC, KAFKA),
                    BULK_TARGETS),
            new Workload(
                    "W2", "Bulk publish, 1 KiB", bulk(1024), USUAL, List.of(CELLBUS, KAFKA_FSYNC, KAFKA), BULK_TARGETS),
            new Workload(
                    "W3",
                    "64 publishers on 64 topics, each awaiting every acknowledgement",
                    () -> new AwaitedPublish(Payloads.random(100), 64),
                    SMALL_REQUESTS,
                    List.of(CELLBUS, KAFKA_FSYNC, KAFKA),
                    List.of(new Target(RATE, 2, List.of(KAFKA)))),
            new Workload(
                    "W4",
                    "Queue: receive and acknowledge each message",
                    () -> new QueueDrain(Payloads.random(100)),
                    new Timing(6, 2, 3),
                    List.of(CELLBUS, KAFKA, NATS, RABBITMQ),
                    List.of(new Target(RATE, 2, List.of(KAFKA, NATS, RABBITMQ)))),
            new Workload(
                    "W5",
                    "Replay a backlog",
                    () -> new Replay(Payloads.random(100), 8_000_000),
                    USUAL,
                    List.of(CELLBUS, KAFKA),
                    List.of(new Target(RATE, 2, List.of(KAFKA)))),
            new Workload(
                    "W6",
                    "One publish to its durable acknowledgement",
                    () -> new AwaitedPublish(Payloads.random(100), 1),
                    SMALL_REQUESTS,
                    List.of(CELLBUS, KAFKA_FSYNC, RABBITMQ),
                    List.of(
                            new Target(P50_MILLIS, 1, List.of(KAFKA_FSYNC, RABBITMQ)),
                            new Target(P99_MILLIS, 1, List.of(KAFKA_FSYNC, RABBITMQ)))),
            new Workload(
                    "W7",
                    "SQL on 240-byte JSON",
                    SqlQueries::new,
                    new Timing(10, 4, 3),
                    List.of(CELLBUS_ENGINE, FLINK, CELLBUS_TOPICS, CELLBUS_AD_HOC),
                    Stream.of(PROJECT_RATE, FILTER_RATE, TUMBLE_RATE, HOP_RATE)
                            .map(rate -> new Target(rate, 2, List.of(FLINK)))
                            .toList()),
            routing("W8", 100),
            routing("W8-wide", 1000),
            new Workload(
                    "W11",
                    "REST against gRPC, batches of 500",
                    () -> new BatchCalls(Payloads.json(100), 4),
                    new Timing(6, 2, 3),
                    List.of(CELLBUS_REST, CELLBUS),
                    List.of(
                            new Target(PUBLISH_RATE, 0.5, List.of(CELLBUS)),
                            new Target(PULL_RATE, 0.5, List.of(CELLBUS)))),
            new Workload(
                    "W1-long",
                    "Bulk publish, 100 B, one long run",
                    SMALL_BULK,
                    new Timing(8, 60, 1),
                    List.of(CELLBUS, KAFKA_FSYNC),
                    List.of(TWICE_KAFKA_WITH_FSYNC)),
            new Workload(
                    "warm",
                    "Replay from the warm tier and from the hot",
                    () -> new Replay(Payloads.json(100), 4_000_000),
                    USUAL,
                    List.of(CELLBUS_WARM, CELLBUS_HOT),
                    List.of(new Target(RATE, 0.5, List.of(CELLBUS_HOT)))),
            new Workload(
                    "keys",
                    "Compact 10 million keys on a 512 MB heap, then look them up",
                    () -> new Compaction(Payloads.json(100), 10_000_000),
                    new Timing(0, 10, 1),
                    List.of(CELLBUS_WARM),
                    List.of()),
            new Workload(
                    "filter",
                    "A filtered subscription scans 240-byte JSON",
                    () -> new FilterScan(2_000_000),
                    new Timing(20, 3, 3),
                    List.of(CELLBUS),
                    List.of()),
            new Workload(
                    "idle",
                    "10,000 idle topics and 10,000 idle subscriptions",
                    () -> new Idle(10_000),
                    new Timing(40, 20, 3),
                    List.of(CELLBUS),
                    List.of()),
            new Workload(
                    "soak",
                    "Ten minutes at half of W1, with a subscriber",
                    () -> new Soak(Payloads.random(100), 1_650_000),
                    new Timing(0, 60, 10),
                    List.of(CELLBUS),
                    List.of()));

    static Workload named(String id) {
        return ALL.stream()
                .filter(workload -> workload.id.equalsIgnoreCase(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no workload " + id + ". Choose from "
                        + ALL.stream().map(Workload::id).toList() + "."));
    }

    private static Supplier<Load<?>> bulk(int payloadBytes) {
        return () -> new BulkPublish(Payloads.random(payloadBytes));
    }

    private static Workload routing(String id, int targets) {
        return new Workload(
                id,
                "A topic exchange with 10,000 bindings to " + targets + " topics",
                () -> new Routing(Payloads.random(100), 10_000, targets),
                new Timing(12, 4, 3),
                List.of(CELLBUS, RABBITMQ, RABBITMQ_CLASSIC),
                List.of(new Target(RATE, 5, List.of(RABBITMQ, RABBITMQ_CLASSIC))));
    }
}
