package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A poison message neither blocks nor vanishes. */
class DeadLetterTest extends SharedCellTest {
    private static final String DEFAULT_TOPIC = "t:dead:s";

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    @Test
    void theLastFailureMovesTheMessageWithItsStoryAndFreesItsKey() {
        api.subscribe("s", "t", Map.of("order", "KEY"));
        api.publish(
                "t",
                List.of(
                        Map.of(
                                "id",
                                "i",
                                "key",
                                "k",
                                "subject",
                                "eu.paid",
                                "headers",
                                Map.of("h", "v"),
                                "text",
                                "poison"),
                        keyed("k", "next")));
        for (int attempt = 1; attempt <= 5; attempt++) {
            List<Seen> poison = api.take("s", 1);
            assertThat(poison).extracting(Seen::attempt).containsExactly(attempt);
            api.nack("s", poison, Map.of("delay", "0s", "error", "failure " + attempt));
        }
        assertThat(texts(api.take("s", 1))).containsExactly("next");

        Seen dead = awaitDead(DEFAULT_TOPIC, 1).getFirst();
        assertThat(List.of(dead.id(), dead.key(), dead.subject(), dead.text()))
                .containsExactly("i", "k", "eu.paid", "poison");
        assertThat(dead.headers())
                .isEqualTo(Map.of(
                        "h", "v",
                        "cellbus-dead-topic", "t",
                        "cellbus-dead-subscription", "s",
                        "cellbus-dead-partition", "0",
                        "cellbus-dead-offset", "0",
                        "cellbus-dead-attempts", "5",
                        "cellbus-dead-error", "failure 5"));
    }

    @Test
    void ackTimeoutsCountAsFailures() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1, "ackTimeout", "1s"));
        api.publishTexts("t", List.of("ignored"));
        api.take("s", 1);
        assertThat(texts(awaitDead(DEFAULT_TOPIC, 1))).containsExactly("ignored");
        await("no lag").until(() -> api.lag("s") == 0);
    }

    @Test
    void aNamedTopicIsCreatedAndKeepsOneCopyForEachSubscription() {
        api.publish("t", List.of(identified("same-id", "poison")));
        for (String subscription : List.of("s1", "s2")) {
            api.subscribe(subscription, "t", Map.of("maxAttempts", 1, "deadLetterTopic", "failed"));
            api.nack(subscription, api.take(subscription, 1), Map.of());
        }
        assertThat(awaitDead("failed", 2))
                .map(dead -> dead.headers().get("cellbus-dead-subscription"))
                .containsExactlyInAnyOrder("s1", "s2");
    }

    @Test
    void aCompactedTopicCannotTakeDeadLetters() {
        ok(api.put("/topics/latest", Map.of("compacted", true)));

        refused(
                api.put("/subscriptions/s", Map.of("topic", "t", "deadLetterTopic", "latest")),
                Reason.INVALID_ARGUMENT);
    }

    @Test
    void aMessageAtTheHeaderLimitCanStillBeMoved() {
        String value = "x".repeat(Limits.HEADERS_BYTES - 8);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publish("t", List.of(Map.of("headers", Map.of("h", value), "text", "full")));
        api.nack("s", api.take("s", 1), Map.of("error", "nul\0 🌋"));
        assertThat(awaitDead(DEFAULT_TOPIC, 1).getFirst().headers())
                .containsEntry("h", value)
                .containsEntry("cellbus-dead-error", "nul\0 🌋");
    }

    @Test
    void deadLettersCanBeConsumedAndOutliveTheirSubscription() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.subscribe("repair", DEFAULT_TOPIC, Map.of());
        api.publishTexts("t", List.of("poison"));
        api.nack("s", api.take("s", 1), Map.of());
        assertThat(texts(api.take("repair", 1))).containsExactly("poison");

        ok(api.delete("/subscriptions/s"));
        assertThat(api.readTexts(DEFAULT_TOPIC)).containsExactly("poison");
    }

    private List<Seen> awaitDead(String topic, int count) {
        await("dead letters").until(() -> api.count(topic) >= count);
        List<Seen> dead = api.read(topic, 0);
        assertThat(dead).hasSize(count);
        return dead;
    }
}
