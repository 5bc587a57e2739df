package io.cellbus.e2e.admission;

import static io.cellbus.e2e.fixture.Bodies.noiseText;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Replies.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.client.Receipt;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.Service;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas with little room, on one database and one object directory. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdmissionTest {
    private static final int HOT_LIMIT = 4 * Limits.MIB;
    private static final int MESSAGE_BYTES = 100 * Limits.KIB;
    private static final Map<String, String> SETTINGS = Map.of(
            "CELLBUS_UPKEEP_INTERVAL", "50ms",
            "CELLBUS_TIERS_HOT_SIZE", "512K",
            "CELLBUS_TIERS_HOT_LIMIT", "" + HOT_LIMIT,
            "CELLBUS_DB_SIZE_LIMIT", "40M");

    @AutoClose
    static Deployment deployment;

    static Service first;
    static Service second;

    private Caller api;
    private Caller viaSecond;

    @BeforeAll
    static void start(@TempDir Path directory) {
        deployment = new Deployment(directory);
        first = deployment.service().with(SETTINGS);
        second = deployment.service().with(SETTINGS);
        first.launch();
        second.start();
        first.awaitReady();
    }

    @BeforeEach
    void createTopic() {
        api = first.admin().newWorkspace();
        viaSecond = api.via(second.url());
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
    }

    @AfterEach
    void logsNoError() {
        assertThat(first.process().loggedErrors()).isEmpty();
        assertThat(second.process().loggedErrors()).isEmpty();
    }

    @Test
    void withTheObjectStoreDownPublishingGoesOnToTheHotLimitAndResumesWithNothingLost() throws IOException {
        List<String> accepted = new ArrayList<>();
        Path away = Files.move(deployment.objects(), deployment.objects().resolveSibling("away"));
        Files.createFile(deployment.objects());
        try (Cellbus client = api.client()) {
            CompletableFuture<Receipt> waiting;
            try {
                assertThat(refused(publishUntilRefused(accepted), Reason.STORAGE_FULL))
                        .contains("cellbus.tiers.hot-limit");
                assertThat(accepted.size() * MESSAGE_BYTES).isBetween(HOT_LIMIT * 3 / 4, HOT_LIMIT * 5 / 4);
                consumersAndDeletesGoOn(api, accepted);
                assertThat(appendProblem(api)).isEqualTo("STORAGE_FULL");
                waiting = client.publisher("t").publish(Message.text("patient"));
            } finally {
                Files.delete(deployment.objects());
                Files.move(away, deployment.objects());
            }
            assertThat(resultOf(waiting).offset()).isEqualTo(accepted.size());
        }
        accepted.add("patient");
        await("the offload")
                .until(() -> ok(api.get("/topics/t")).at("/status/bytes/hot").asLong() < HOT_LIMIT / 4);
        assertThat(api.readTexts("t")).isEqualTo(accepted);
    }

    @Test
    void aDatabaseAtItsSizeLimitRefusesPublishesUntilItShrinks() throws SQLException {
        List<String> accepted = List.of("a", "b");
        api.publishTexts("t", accepted);
        try (Connection connection = deployment.connect();
                Statement sql = connection.createStatement()) {
            sql.execute("CREATE UNLOGGED TABLE ballast AS SELECT repeat('x', 1000) FROM generate_series(1, 40000)");
            try {
                api.createTopic("probe", 1);
                await("a refusal")
                        .untilAsserted(() -> assertThat(
                                        refused(api.tryPublish("probe", List.of(text("a"))), Reason.STORAGE_FULL))
                                .contains("cellbus.db.size-limit"));
                consumersAndDeletesGoOn(api, accepted);
            } finally {
                sql.execute("DROP TABLE ballast");
            }
        }
        for (Caller replica : List.of(api, viaSecond)) {
            await("room").untilAsserted(() -> ok(replica.tryPublish("t", List.of(text("c")))));
        }
    }

    /** Last, as it leaves the second replica refusing. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aLowDiskRefusesPublishes() {
        List<String> accepted = List.of("a", "b");
        api.publishTexts("t", accepted);
        second.with(Map.of("CELLBUS_DISK_MIN_FREE", "1000000G")).start();

        assertThat(refused(viaSecond.tryPublish("t", List.of(text("c"))), Reason.STORAGE_FULL))
                .contains("cellbus.disk.min-free");
        consumersAndDeletesGoOn(viaSecond, accepted);
    }

    @Test
    void theQuotaOnStoredBytesHoldsAcrossReplicasAndDeletingMakesRoom() {
        int quota = 10 * MESSAGE_BYTES + MESSAGE_BYTES / 2;
        Caller neighbour = first.admin().newWorkspace();
        neighbour.createTopic("t", 1);
        setQuota(Map.of("storedBytes", quota));
        List<String> accepted = new ArrayList<>();

        assertThat(refused(publishUntilRefused(accepted), Reason.QUOTA_EXCEEDED))
                .contains("" + quota);

        // Offloading compresses these by a quarter.
        assertThat(accepted).hasSizeBetween(10, 14);
        assertThat(usage("storedBytes")).isBetween(7L * MESSAGE_BYTES, (long) quota);
        refused(viaSecond.tryPublish("t", List.of(text(noiseText(1, quota / 2)))), Reason.QUOTA_EXCEEDED);
        neighbour.publishTexts("t", accepted.subList(0, 1));
        consumersAndDeletesGoOn(api, accepted);
        ok(api.delete("/topics/t"));
        api.createTopic("t", 1);
        await("room").untilAsserted(() -> ok(viaSecond.tryPublish("t", List.of(text(accepted.getFirst())))));
    }

    @Test
    void theQuotaOnMessagesHoldsAcrossReplicasAndRaisingItHelps() {
        setQuota(Map.of("messagesPerSecond", 1));
        List<String> accepted = numbers(0, 1000);
        api.publishTexts("t", accepted);
        await("the rate in the status").until(() -> usage("messagesPerSecond") > 0);

        for (Caller replica : List.of(api, viaSecond)) {
            assertThat(refused(replica.tryPublish("t", List.of(text("a"))), Reason.RATE_LIMITED))
                    .contains("1 messages a second");
            assertThat(appendProblem(replica)).isEqualTo("RATE_LIMITED");
        }
        consumersAndDeletesGoOn(api, accepted);

        setQuota(Map.of("messagesPerSecond", 10_000));
        await("credit").untilAsserted(() -> ok(viaSecond.tryPublish("t", List.of(text("a")))));
    }

    @Test
    void theQuotaOnBytesCountsThemBeforeCompression() {
        setQuota(Map.of("bytesPerSecond", 2000));
        api.publishTexts("t", List.of("x".repeat(MESSAGE_BYTES * 5)));

        assertThat(refused(api.tryPublish("t", List.of(text("a"))), Reason.RATE_LIMITED))
                .contains("2000 bytes a second");
    }

    @Test
    void aPublisherOverItsRateIsSlowedAndLosesNothing() {
        setQuota(Map.of("bytesPerSecond", 10 * MESSAGE_BYTES));
        List<String> texts = IntStream.range(0, 25)
                .mapToObj(n -> noiseText(n, MESSAGE_BYTES))
                .toList();
        try (Cellbus client = viaSecond.client()) {
            Publisher publisher = client.publisher("t");
            texts.stream().map(Message::text).map(publisher::publish).toList().forEach(Eventually::resultOf);
        }
        assertThat(api.readTexts("t")).isEqualTo(texts);
    }

    @Test
    void onlyTheCellsAdminSetsAQuota() {
        setQuota(Map.of("storedBytes", 5));

        refused(api.put("", Map.of("quota", Map.of("storedBytes", 6))), Reason.PERMISSION_DENIED);
        refused(
                first.admin().in(api.workspace()).put("", Map.of("quota", Map.of("bytesPerSecond", -1))),
                Reason.INVALID_ARGUMENT);
        assertThat(ok(api.get("")).at("/quota/storedBytes").asLong()).isEqualTo(5);
    }

    private Response publishUntilRefused(List<String> accepted) {
        while (true) {
            String payload = noiseText(accepted.size(), MESSAGE_BYTES);
            Response reply = api.tryPublish("t", List.of(text(payload)));
            if (reply.statusCode() != 200) {
                assertThat(stored(reply)).isEqualTo("NO");
                return reply;
            }
            accepted.add(payload);
            assertThat(accepted).hasSizeLessThan(200);
        }
    }

    private static void consumersAndDeletesGoOn(Caller caller, List<String> accepted) {
        List<Seen> taken = caller.take("s", accepted.size());
        assertThat(Seen.texts(taken)).isEqualTo(accepted);
        caller.nack("s", taken.subList(0, 1), Map.of());
        caller.ack("s", taken.subList(1, taken.size()));
        await("the dead letter").until(() -> caller.lag("s") == 0);
        assertThat(caller.readTexts("t:dead:s")).containsExactly(accepted.getFirst());
        ok(caller.delete("/subscriptions/s"));
    }

    private static String appendProblem(Caller caller) {
        return Batches.append(caller, Batches.of("t", Codec.NONE, Producer.NONE, Message.text("refused")))
                .getProblem()
                .getReason();
    }

    private void setQuota(Map<String, Integer> quota) {
        ok(first.admin().in(api.workspace()).put("", Map.of("quota", quota)));
    }

    private long usage(String field) {
        return ok(api.get("")).at("/status/usage/" + field).asLong();
    }
}
