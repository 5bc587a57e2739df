package io.cellbus.e2e.command;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientCommandsTest extends SharedCellTest {
    @TempDir
    Path directory;

    @Test
    void standardInputIsPublishedAndReadBack() throws IOException {
        String lines = "{\"user\": \"é🌋\", \"n\": 9007199254740993}\n{ \"user\":\"b\" }\n";
        cellbus("publish", "t", "--key-field", "user")
                .reading(file(lines))
                .as(api)
                .succeeds();

        assertThat(api.read("t", 0)).extracting(Seen::key).containsExactly("é🌋", "b");
        assertThat(cellbus("consume", "t").as(api).succeeds()).isEqualTo(lines);
    }

    @Test
    void aFileWithABadLineIsNotSentAtAll() throws IOException {
        api.createTopic("t", 1);
        assertThat(cellbus("publish", "t", file("1\n2\n{oops\n")).as(api).fails())
                .containsIgnoringCase("line 3");
        assertThat(api.count("t")).isZero();
    }

    @Test
    void consumeAcknowledgesExactlyWhatItPrints() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
        api.publishTexts("t", numbers(0, 10));

        assertThat(cellbus("consume", "s", "--max", 4).as(api).succeeds().lines())
                .isEqualTo(numbers(0, 4));
        assertThat(api.lag("s")).isEqualTo(6);
        assertThat(cellbus("consume", "s").as(api).succeeds().lines()).isEqualTo(numbers(4, 10));
        assertThat(api.lag("s")).isZero();
    }

    @Test
    void aKeyIsLookedUpAndErased() {
        ok(api.put("/topics/t", Map.of("compacted", true)));
        api.publish("t", List.of(keyed("é", "old"), keyed("é", "new")));
        assertThat(cellbus("latest", "t", "é").as(api).succeeds()).isEqualTo("new\n");

        cellbus("erase", "t", "--key", "é").as(api).succeeds();
        assertThat(cellbus("get", "erasures").as(api).succeeds()).containsPattern("t +KEY");
        await("the erasure").until(() -> api.count("t") == 0);
        assertThat(cellbus("latest", "t", "é").as(api).fails()).contains("no value");
    }

    @Test
    void aMessageIsTracedCancelledOrRedriven() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publish(
                "t",
                List.of(
                        Map.of("id", "bad", "text", "poison"),
                        Map.of("id", "later", "text", "pending", "delay", "600s")));
        api.nack("s", api.take("s", 1), Map.of("error", "disk full"));

        assertThat(cellbus("status", "t", "--id", "bad").as(api).succeeds()).containsPattern("s +DEAD +1");
        assertThat(cellbus("redrive", "s").as(api).fails()).contains("--all");
        assertThat(cellbus("redrive", "s", "--error", "disk", "--since", "2020-01-01T00:00:00Z")
                        .as(api)
                        .succeeds())
                .isEqualTo("1 dead letter redriven\n");
        assertThat(cellbus("scheduled", "t").as(api).succeeds()).contains("pending", "deliverTime");
        cellbus("cancel", "t", "--offset", 1).as(api).succeeds();
        assertThat(api.status("s").path("scheduled").asLong()).isZero();
    }

    @Test
    void resourcesAreAppliedShownAndDeleted() throws IOException {
        Path manifest = file("""
                kind: topic
                name: orders
                partitions: 3
                ---
                kind: subscription
                name: billing
                topic: orders
                order: KEY
                """);
        assertThat(cellbus("apply", "-f", manifest).as(api).succeeds().lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("created"));
        assertThat(ok(api.get("/topics/orders")).path("partitions").asInt()).isEqualTo(3);

        String shown =
                cellbus("get", "subscription", "billing", "-o", "yaml").as(api).succeeds();
        assertThat(shown).contains("orders", "KEY");
        assertThat(cellbus("apply", "-f", file(shown)).as(api).succeeds()).contains("unchanged");

        cellbus("delete", "topic", "orders").as(api).succeeds();
        refused(api.get("/subscriptions/billing"), Reason.NOT_FOUND);
        assertThat(cellbus("get", "topic", "orders").as(api).fails())
                .contains("orders")
                .doesNotContain("Exception");
    }

    private Path file(String content) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "input", ""), content);
    }
}
