package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Seen;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Retention leaves what is scheduled or redriven. */
class DeliveryHoldsTest extends HurriedTest {
    @Test
    void aPendingMessageOutlivesTheRetentionUntilItIsDeliveredOrCancelled() {
        ok(api.put("/topics/t", Map.of("retention", "1s")));
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", List.of("plain"));
        api.publish("t", List.of(Map.of("text", "soon", "delay", "2s"), Map.of("text", "far", "delay", "600s")));
        api.ack("s", api.take("s", 1));
        await("the plain message to go").until(() -> start("t") == 1);
        assertThat(status("t").at("/oldestHold/offset").asLong()).isOne();

        await("the parked message to be overdue")
                .pollDelay(Duration.ofSeconds(2))
                .until(() -> api.lag("s") == 1);
        List<Seen> soon = api.take("s", 1);
        assertThat(Seen.texts(soon)).containsExactly("soon");
        api.ack("s", soon);
        await("the delivered message to go").until(() -> start("t") == 2);
        assertThat(status("t").at("/oldestHold/kind").asText()).isEqualTo("SCHEDULED_MESSAGE");

        ok(api.post("/topics/t/scheduled/cancel", Map.of("offset", 2)));
        await("the cancelled message to go").until(() -> start("t") == 3);
        String topic = status("t").path("incarnation").asText();
        assertThat(cell.query("SELECT topic FROM pubsub.schedule UNION SELECT topic FROM pubsub.cancelled"))
                .doesNotContain(topic);
    }

    @Test
    void aPatternHoldsALaterTopicWithoutEverBeingCalled() {
        api.subscribe("s", "#", Map.of("start", "LATEST"));
        ok(api.put("/topics/t", Map.of("retention", "0.1s")));
        api.publishTexts("t", List.of("first", "second"));
        String held = "SELECT 1 FROM pubsub.retention WHERE held_millis > 0 AND topic = "
                + status("t").path("incarnation").asText();
        await("retention to meet the hold").until(() -> !cell.query(held).isEmpty());
        assertThat(status("t").at("/oldestHold/subscription").asText()).isEqualTo("s");
        assertThat(Seen.texts(api.pull("s"))).containsExactly("first", "second");

        ok(api.delete("/subscriptions/s"));
        await("the messages to go").until(() -> start("t") == 2);
    }

    @Test
    void aNewPatternWaitsForATopicThatIsBeingMade() throws SQLException {
        api.createTopic("model", 1);
        String model = status("model").path("incarnation").asText();
        try (Connection making = cell.deployment.connect()) {
            making.setAutoCommit(false);
            HurriedService.query(making, """
                    INSERT INTO pubsub.resource (id, workspace, kind, name, parent, version, spec, state, created)
                    SELECT id - 1, workspace, kind, 't.slow', parent, version, spec, state, created
                    FROM pubsub.resource WHERE id =
                    """ + model);
            Future<JsonNode> saved = Concurrently.start(() -> ok(api.put("/subscriptions/s", Map.of("topic", "t.*"))));
            String waiting =
                    "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%add_pattern%'";
            await("the put to wait")
                    .until(() -> saved.isDone() || !cell.query(waiting).isEmpty());
            making.commit();
            assertThat(resultOf(saved).at("/status/topics").has("t.slow")).isTrue();
        }
    }

    @Test
    void whatASubscriptionDoesNotWantGoesThoughNobodyPulls() {
        ok(api.put("/topics/t", Map.of("retention", "1s")));
        api.subscribe("s", "t", Map.of("subjects", List.of("wanted")));
        api.subscribe("pattern", "*", Map.of("subjects", List.of("other")));
        api.publishTexts("t", List.of("a", "b"));
        api.publish("t", List.of(Map.of("text", "c", "subject", "wanted"), Map.of("text", "d")));

        await("the unwanted messages to go").until(() -> start("t") == 2);
        List<Seen> held = api.pull("s");
        assertThat(held).extracting(Seen::text, Seen::attempt).containsExactly(tuple("c", 1));
        api.ack("s", held);
        await("the rest to go").until(() -> start("t") == 4);
    }

    @Test
    void aDeletedTopicLeavesNoSchedule() {
        api.createTopic("t", 1);
        api.publish("t", List.of(Map.of("text", "far", "delay", "600s")));
        String runs = "SELECT 1 FROM pubsub.schedule WHERE topic = "
                + status("t").path("incarnation").asText();
        assertThat(cell.query(runs)).hasSize(1);
        ok(api.delete("/topics/t"));
        await("the sweep").until(() -> cell.query(runs).isEmpty());
    }

    @Test
    void aRedrivenLetterHoldsItsCopyUntilItIsAcknowledged() {
        ok(api.put("/topics/t", Map.of("retention", "1s")));
        api.subscribe("s", "t", Map.of("maxAttempts", 1, "deadLetterTopic", "failed"));
        api.publishTexts("t", List.of("left", "redriven"));
        api.nack("s", api.take("s", 2), Map.of());
        await("the messages to go").until(() -> start("t") == 2);
        ok(api.call("s", "redrive", Map.of("offset", 1)));

        // Spares the wait for the redrive's pin.
        cell.query("UPDATE pubsub.retention SET pinned_until = 'epoch' WHERE topic = "
                + status("failed").path("incarnation").asText());
        ok(api.put("/topics/failed", Map.of("retention", "1s")));
        await("the other copy to go").until(() -> start("failed") == 1);
        assertThat(status("failed").at("/oldestHold/subscription").asText()).isEqualTo("s");
        List<Seen> again = api.take("s", 1);
        assertThat(Seen.texts(again)).containsExactly("redriven");
        api.ack("s", again);
        await("the last copy to go").until(() -> start("failed") == 2);
        assertThat(cell.query("SELECT copy_topic FROM pubsub.dead_letter"))
                .doesNotContain(status("failed").path("incarnation").asText());
    }
}
