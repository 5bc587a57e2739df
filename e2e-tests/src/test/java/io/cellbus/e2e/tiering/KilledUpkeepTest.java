package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Bodies;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kills the service at each step of offloading, compacting, cooling and collecting. */
@Tag("slow")
class KilledUpkeepTest extends HurriedTest {
    private static final int KEYS = 20;

    /** A statement that commits does so after the kill, so the service never learns of it. */
    private record Step(String name, boolean commits, List<String> triggers) {
        Step(String name, boolean commits, String... triggers) {
            this(name, commits, List.of(triggers));
        }
    }

    private static final List<Step> STEPS = List.of(
            new Step(
                    "the slot is closed",
                    true,
                    "AFTER UPDATE ON pubsub.hot FOR EACH ROW WHEN (NEW.closed IS NOT NULL)"),
            new Step(
                    "an object is registered",
                    true,
                    "AFTER INSERT ON pubsub.loose_object FOR EACH ROW WHEN (NEW.holder IS NOT NULL AND current_query() LIKE '%cold%')"),
            new Step(
                    "an offload is uploaded",
                    false,
                    "BEFORE INSERT ON pubsub.segment FOR EACH ROW WHEN (NEW.sharing > 0)"),
            new Step(
                    "an offload is committed",
                    false,
                    "BEFORE TRUNCATE ON pubsub.batch_0",
                    "BEFORE TRUNCATE ON pubsub.batch_1"),
            new Step("a compaction is uploaded", false, "BEFORE DELETE ON pubsub.segment FOR EACH ROW"),
            new Step(
                    "a compaction is committed",
                    true,
                    "AFTER INSERT ON pubsub.segment FOR EACH ROW WHEN (NEW.sharing = 0)"),
            new Step(
                    "a cold segment is uploaded",
                    false,
                    "BEFORE INSERT ON pubsub.segment FOR EACH ROW WHEN (NEW.cold)"),
            new Step(
                    "an object is deleted",
                    false,
                    "BEFORE DELETE ON pubsub.loose_object FOR EACH ROW WHEN (OLD.holder IS NULL)"));

    private final List<String> sent = new ArrayList<>();

    @Test
    void nothingLiveIsLostAndOrphansGoLater() throws SQLException {
        api.createTopic("plain", 1);
        ok(api.put("/topics/table", Map.of("compacted", true)));
        publishRound("first");
        for (Step step : STEPS) {
            cell.awaitOffload();
            try (Barrier barrier = new Barrier(cell.deployment, step.triggers().toArray(String[]::new))) {
                publishRound(step.name());
                if (step.name().contains("cold")) {
                    cell.age(api, "plain");
                }
                barrier.awaitArrival();
                cell.service.process().kill();
                if (!step.commits()) {
                    barrier.turnAway();
                }
            }
            cell.service.start();
            requireAll(step.name());
        }
        cell.awaitOffload();
        await("the compaction").until(() -> api.count("table") == KEYS);
        cell.awaitNoOrphans();
        requireAll(STEPS.getLast().name());
    }

    /** In one request, as a barrier may hold up the next. */
    private void publishRound(String value) {
        List<String> texts = List.of(value, Bodies.noiseText(sent.size(), 300 * Limits.KIB));
        AppendRequest request = AppendRequest.newBuilder()
                .setWorkspace(api.workspace())
                .addAppends(Batches.of(
                        "plain",
                        Codec.NONE,
                        Producer.NONE,
                        texts.stream().map(Message::text).toArray(Message[]::new)))
                .addAppends(Batches.of(
                        "table",
                        Codec.NONE,
                        Producer.NONE,
                        IntStream.range(0, KEYS)
                                .mapToObj(key -> Message.text(value).withKey("k" + key))
                                .toArray(Message[]::new)))
                .build();
        Batches.appendAll(api, request);
        sent.addAll(texts);
    }

    private void requireAll(String latest) {
        assertThat(api.readTexts("plain").equals(sent))
                .as("the history after %s", latest)
                .isTrue();
        Map<String, String> table = new HashMap<>();
        history("table").forEach(seen -> table.put(seen.key(), seen.text()));
        assertThat(table)
                .hasSize(KEYS)
                .allSatisfy((key, value) -> assertThat(value).isEqualTo(latest));
        assertThat(ok(api.get("/topics/table/latest?key=k7"))
                        .at("/messages/0/text")
                        .asText())
                .isEqualTo(latest);
    }
}
