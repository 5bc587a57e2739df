package io.cellbus.bench.load;

import io.cellbus.api.Message;
import io.cellbus.api.v1.Topic;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Patience;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.Received;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Writes every key twice to a compacted topic, waits until one copy is left, and then looks keys up. */
public record Compaction(Payloads payloads, int keys) implements Load<Driver> {
    private static final String NAME = "table";

    @Override
    public Run run(Driver driver, Budget budget) throws Exception {
        CellbusDriver cell = (CellbusDriver) driver;
        Topic table = Topic.newBuilder().setName(NAME).setCompacted(true).build();
        cell.client().putTopic(table);
        long start = System.nanoTime();
        try (Publisher publisher = cell.client().publisher(NAME)) {
            for (long n = 0; n < 2L * keys; n++) {
                var _ = publisher.publish(Message.bytes(payloads.get(n)).withKey("key-" + n % keys));
            }
        }
        Patience.await(
                "the offload",
                () -> cell.client().getTopic(NAME).getStatus().getBytes().getHot() == 0);
        // The last few new bytes would not start a pass for hours; a change of settings does.
        cell.client()
                .putTopic(table.toBuilder()
                        .setRetention(com.google.protobuf.Duration.getDefaultInstance())
                        .build());
        Patience.await("the compaction", () -> cell.stored(NAME) == keys);
        double seconds = (System.nanoTime() - start) / 1e9;

        long[] latencies = lookUp(cell.client(), System.nanoTime() + budget.nanos());
        Map<Metric, Double> figures = Map.of(
                Metric.RATE,
                2.0 * keys / seconds,
                Metric.HEAP_MIB,
                cell.footprint().liveHeapMib());
        cell.deleteTopics(List.of(NAME));
        return new Run(2L * keys, seconds, false, figures).withLatencies(latencies);
    }

    private long[] lookUp(Cellbus client, long endNanos) {
        SplittableRandom random = new SplittableRandom(1);
        LongStream.Builder latencies = LongStream.builder();
        for (long before = System.nanoTime(); before - endNanos < 0; before = System.nanoTime()) {
            int key = random.nextInt(keys);
            Received latest = client.latest(NAME, "key-" + key).orElseThrow();
            latencies.add(System.nanoTime() - before);
            if (!Arrays.equals(latest.message().payload().toByteArray(), payloads.get((long) keys + key))) {
                throw new IllegalStateException("The key " + key + " does not have its latest value.");
            }
        }
        return latencies.build().toArray();
    }
}
