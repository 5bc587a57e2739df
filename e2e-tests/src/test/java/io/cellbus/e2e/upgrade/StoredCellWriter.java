package io.cellbus.e2e.upgrade;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.upgrade.StoredCell.Facts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the cell that {@link UpgradeTest} opens. Only scripts/fixture runs it. Nothing in it may expire. */
class StoredCellWriter {
    private static final Map<String, String> FOR_EVER = Map.of("retention", "0s");

    @TempDir
    Path directory;

    private Caller api;

    @Test
    void write() throws IOException {
        run(Map.of("CELLBUS_TIERS_HOT_TIME", "100ms", "CELLBUS_TIERS_COLD_AFTER", "1s"), () -> {
            createTopics();
            publishToEveryTopic("cold");
            await("the cold tier").until(() -> bytes("cold") > 0 && bytes("warm") + bytes("hot") == 0);
            return null;
        });
        run(Map.of("CELLBUS_TIERS_HOT_TIME", "100ms"), () -> {
            publishToEveryTopic("warm");
            await("the warm tier").until(() -> bytes("hot") == 0);
            await("compaction").until(() -> StoredCell.messagesOf(api, "states").size() == 4);
            return null;
        });
        Facts facts = run(Map.of(), () -> {
            ok(api.put("/topics/grown", Map.of("partitions", 4, "retention", "0s")));
            publishToEveryTopic("hot");
            consumeSomeJobs();
            schedule();
            assertThat(List.of(bytes("hot"), bytes("warm"), bytes("cold"))).allMatch(bytes -> bytes > 0);
            Map<String, List<Seen>> messages = new TreeMap<>();
            ok(api.get("/topics")).path("topics").forEach(topic -> {
                String name = topic.path("name").asText();
                messages.put(name, StoredCell.messagesOf(api, name));
            });
            return new Facts(
                    api.granted("history", "CONSUME").token(),
                    ok(api.put("/secrets/payments", UpgradeTest.SECRET))
                            .path("etag")
                            .asText(),
                    messages);
        });
        StoredCell.FORMAT_1.pack(directory.resolve("data"), facts, directory.resolve("backups"));
    }

    private <T> T run(Map<String, String> tiers, Supplier<T> work) {
        Map<String, String> settings = new HashMap<>(tiers);
        settings.put("CELLBUS_UPKEEP_INTERVAL", "50ms");
        try (Cell cell = new Cell(directory.resolve("data"), settings)) {
            cell.start();
            api = cell.admin();
            T result = work.get();
            cell.stop("TERM");
            assertThat(cell.process().loggedErrors()).isEmpty();
            return result;
        }
    }

    private void createTopics() {
        ok(api.put("/topics/history", FOR_EVER));
        ok(api.put("/topics/states", Map.of("compacted", true, "retention", "0s")));
        ok(api.put("/topics/grown", Map.of("partitions", 2, "retention", "0s")));
        api.subscribe("ordered", "grown", Map.of("order", "KEY"));
        ok(api.put("/schemas/order", Map.of("type", "JSON_SCHEMA", "definition", "{\"required\": [\"total\"]}")));
        ok(api.put("/topics/orders", Map.of("schema", "order", "retention", "0s")));
    }

    private void publishToEveryTopic(String tier) {
        api.publish(
                "history",
                List.of(
                        Map.of(
                                "id",
                                tier,
                                "key",
                                "k",
                                "subject",
                                "a.b",
                                "headers",
                                Map.of("tier", tier),
                                "text",
                                "Grüße"),
                        Map.of("json", Map.of("n", List.of(1, 2))),
                        Map.of("keyBase64", "/w==", "base64", "AP8=")));
        for (Codec codec : Codec.values()) {
            Batches.append(api, Batches.of("history", codec, Producer.NONE, Message.text(tier.repeat(100))));
        }
        // This much goes straight to an object.
        Batches.append(
                api, Batches.of("history", Codec.NONE, Producer.NONE, Message.text("x".repeat(130 * Limits.KIB))));
        api.publish(
                "states",
                List.of(
                        keyed("changing", tier),
                        keyed("deleted", tier),
                        keyed("first-" + tier, tier),
                        Map.of("key", "deleted", "tombstone", true)));
        api.publish("grown", numbers(0, 8).stream().map(key -> keyed(key, tier)).toList());
        api.publish("orders", List.of(Map.of("json", Map.of("total", 1))));
    }

    private void consumeSomeJobs() {
        ok(api.put("/topics/jobs", FOR_EVER));
        api.subscribe("work", "jobs", Map.of("maxAttempts", 2));
        api.publishTexts("jobs", List.of("done", "dead", "retried", "done too", "waiting"));
        List<Seen> jobs = api.take("work", 4);
        api.ack("work", List.of(jobs.get(0), jobs.get(3)));
        api.nack("work", List.of(jobs.get(1)), Map.of("delay", "0s"));
        api.nack("work", api.take("work", 1), Map.of("error", "out of paper"));
        api.nack("work", List.of(jobs.get(2)), Map.of("delay", "0s"));
        await("the dead letter").until(() -> api.count("jobs:dead:work") == 1);
    }

    private void schedule() {
        ok(api.put("/topics/reminders", FOR_EVER));
        api.subscribe("remind", "reminders", Map.of());
        api.publish(
                "reminders",
                List.of(
                        Map.of(
                                "text",
                                "in ten years",
                                "delay",
                                Duration.ofDays(3650).toSeconds() + "s"),
                        Map.of("text", "cancelled", "delay", "5s"),
                        Map.of("text", "soon", "delay", "5s")));
        ok(api.post("/topics/reminders/scheduled/cancel", Map.of("offset", 1)));
    }

    private long bytes(String tier) {
        return ok(api.get("/topics/history")).at("/status/bytes/" + tier).asLong();
    }
}
