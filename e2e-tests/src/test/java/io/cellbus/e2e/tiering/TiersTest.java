package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Placed;
import io.cellbus.e2e.fixture.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Readers cannot tell the tiers apart. */
@Tag("slow")
class TiersTest extends HurriedTest {

    @Test
    void everyTierGivesTheSameHistoryAndTheSameSeeks() throws SQLException {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
        List<Seen> hot;
        try (Barrier offload = new Barrier(cell.deployment, "BEFORE INSERT ON pubsub.segment")) {
            for (int round = 0; round < 4; round++) {
                for (int n = 0; n < 5; n++) {
                    api.publishTexts("t", numbers(0, 1 + 40 * n));
                }
                api.publishTexts("t", List.of(Bodies.noiseText(round, 300 * Limits.KIB), "tail ".repeat(50_000)));
            }
            offload.awaitArrival();
            hot = api.read("t", 0);
            assertThat(status("t").at("/bytes/warm").asLong()).isZero();
            requireHistory(hot);
        }

        cell.awaitOffload();
        assertThat(status("t").at("/bytes/hot").asLong()).isZero();
        long warmBytes = status("t").at("/bytes/warm").asLong();
        cell.service.start();
        requireHistory(hot);

        cell.moveToCold(api, "t");
        assertThat(status("t").at("/bytes/cold").asLong()).isBetween(1L, warmBytes - 1);
        cell.awaitNoOrphans();
        assertThat(cell.objectsOf(api, "t")).singleElement().asString().startsWith("cold/");
        cell.service.start();
        requireHistory(hot);
    }

    private void requireHistory(List<Seen> expected) {
        assertThat(history("t", 0, 97).equals(expected))
                .as("the same messages, offsets and times")
                .isTrue();
        assertThat(api.count("t")).isEqualTo(expected.size());
        Map<String, Long> firstByTime = new LinkedHashMap<>();
        expected.forEach(seen -> firstByTime.putIfAbsent(seen.publishTime(), seen.offset()));
        firstByTime.forEach((time, offset) -> assertThat(ok(api.call("s", "seek", Map.of("time", time)))
                        .at("/status/partitions/0/floor")
                        .asLong())
                .isEqualTo(offset));
        ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        assertThat(Seen.texts(api.pull("s", 10_000, "5s")).equals(Seen.texts(expected)))
                .as("delivered alike")
                .isTrue();
    }

    @Test
    void idsAndProducersAreRememberedAfterTheirRowsAreGone() {
        api.createTopic("t", 1);
        api.publish("t", List.of(identified("a", "0"), identified("b", "1")));
        BatchAppend.Builder batch = Batches.of("t", Codec.NONE, new Producer(7, 0, 0), Message.text("2"));
        Batches.append(api, batch);
        AsService router = AsService.beside(api);
        String inbox = router.ensure(ExchangeTopics.inbox("e")).getName();
        router.stores(AsService.batch(inbox, 1, 40, Message.text("once")));
        router.setClosed(inbox, true);
        cell.awaitOffload();
        cell.service.start();

        router.stores(AsService.batch(inbox, 2, 40, Message.text("once")));
        router.isRefused(AsService.batch(inbox, 2, 41, Message.text("closed")), Reason.NOT_FOUND);
        assertThat(api.readTexts(inbox)).containsExactly("once");
        assertThat(api.publish("t", List.of(identified("b", "again")))).containsExactly(new Placed(0, 1, true));
        assertThat(Batches.append(api, batch).getFirstOffset()).isEqualTo(2);
        assertThat(api.publishTexts("t", List.of("3"))).containsExactly(new Placed(0, 3, false));
        assertThat(api.readTexts("t")).isEqualTo(numbers(0, 4));
    }

    @Test
    void aDamagedSegmentIsNamedAndNeverSkipped() throws IOException {
        Map<String, UnaryOperator<byte[]>> damages =
                Map.of("cut", bytes -> Arrays.copyOf(bytes, bytes.length - 1), "flipped", bytes -> {
                    bytes[bytes.length / 2] ^= 1;
                    return bytes;
                });
        for (String topic : damages.keySet()) {
            api.createTopic(topic, 1);
            api.publishTexts(topic, numbers(0, 100));
            cell.awaitOffload();
            String name = Iterables.getOnlyElement(cell.objectsOf(api, topic));
            Path object = cell.deployment.objects().resolve(name);
            byte[] original = Files.readAllBytes(object);
            Files.write(object, damages.get(topic).apply(original.clone()));
            api.subscribe(topic, topic, Map.of());

            assertThat(refused(api.get("/topics/" + topic + "/messages"), Reason.DATA_CORRUPT))
                    .contains(name);
            assertThat(refused(api.call(topic, "pull", Map.of()), Reason.DATA_CORRUPT))
                    .contains(name);
            cell.age(api, topic);
            await("the move to the cold tier to fail")
                    .until(() -> status(topic).path("lastError").asText().contains(name));

            Files.write(object, original);
            await("the error to go")
                    .until(() -> status(topic).path("lastError").asText().isEmpty());
            assertThat(api.readTexts(topic)).isEqualTo(numbers(0, 100));
        }
    }

    @Test
    void aDamagedHotBatchStaysAnErrorAndHoldsUpNoOtherTopic() throws SQLException {
        api.createTopic("t", 1);
        api.createTopic("other", 1);
        try (Barrier turn = new Barrier(cell.deployment, "BEFORE UPDATE ON pubsub.hot")) {
            Stream.of("before", "damaged", "after").forEach(text -> api.publishTexts("t", List.of(text)));
            turn.awaitArrival();
            cell.query(
                    "UPDATE pubsub.batch SET data = data || 'x'::bytea WHERE position('damaged'::bytea IN data) > 0");
            api.publishTexts("other", List.of("fine"));
        }
        cell.awaitOffload();

        assertThat(ok(api.get("/topics/t/messages")).findValuesAsText("text")).containsExactly("before");
        assertThat(refused(api.get("/topics/t/messages?offset=1"), Reason.DATA_CORRUPT))
                .contains("Offsets 1 to 1");
        assertThat(ok(api.get("/topics/t/messages?offset=2")).findValuesAsText("text"))
                .containsExactly("after");
        assertThat(api.readTexts("other")).containsExactly("fine");
        ok(api.delete("/topics/t"));
    }

    @Test
    void anOpenSnapshotElsewhereDoesNotKeepTheHotTierFromEmptying() throws SQLException {
        api.createTopic("t", 1);
        try (Connection elsewhere = cell.deployment.connect()) {
            HurriedService.query(
                    elsewhere, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pubsub.resource");
            for (int n = 0; n < 3; n++) {
                api.publishTexts("t", List.of(Bodies.noiseText(n, 100 * Limits.KIB)));
                cell.awaitOffload();
            }
            assertThat(Long.parseLong(cell.query("SELECT pubsub.hot_bytes()").getFirst()))
                    .isLessThan(100 * Limits.KIB);
        }
        assertThat(api.readTexts("t")).hasSize(3);
    }

    @Test
    void aSlowTopicsSegmentsAreMerged() {
        api.createTopic("t", 1);
        for (String text : numbers(0, 33)) {
            api.publishTexts("t", List.of(text));
            cell.awaitOffload();
        }
        await("the merge").until(() -> cell.objectsOf(api, "t").size() <= 2);
        assertThat(api.readTexts("t")).isEqualTo(numbers(0, 33));
    }
}
