package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.identified;
import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.client.Cellbus;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Dead letters go back to the subscription that failed them. */
class RedriveTest extends SharedCellTest {
    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
    }

    private void kill(String subscription, int count, String error) {
        api.nack(subscription, api.take(subscription, count), Map.of("error", error));
        await("the burial")
                .until(() -> api.status(subscription).at("/partitions/0/floor").asLong() > 0);
    }

    private long redrive(String subscription, Map<String, ?> filter) {
        return ok(api.call(subscription, "redrive", filter)).path("count").asLong();
    }

    @Test
    void onlyTheFailingSubscriptionGetsItBackEvenFromASharedTopic() {
        api.publish("t", List.of(identified("i", "poison")));
        for (String subscription : List.of("s", "other")) {
            api.subscribe(subscription, "t", Map.of("maxAttempts", 1, "deadLetterTopic", "failed"));
            kill(subscription, 1, "no");
        }
        api.publish(
                "failed",
                List.of(Map.of(
                        "text",
                        "forged",
                        "headers",
                        api.read("failed", 0).getFirst().headers())));

        for (int round = 0; round < 2; round++) {
            assertThat(redrive("s", Map.of())).isOne();
            assertThat(redrive("s", Map.of())).isZero();
            assertThat(api.lag("s")).isOne();
            List<Seen> again = api.pull("s");
            assertThat(again)
                    .extracting(Seen::text, Seen::offset, Seen::attempt, Seen::headers)
                    .containsExactly(tuple("poison", 0L, 1, null));
            api.nack("s", again, Map.of());
            await("the burial").until(() -> api.lag("s") == 0);
        }
        assertThat(api.pull("other")).isEmpty();
        assertThat(List.of(api.count("t"), api.count("failed"))).containsExactly(1L, 5L);
    }

    @Test
    void conditionsPickTheLetters() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publish(
                "t",
                List.of(
                        identified("i", "by id"),
                        keyed("k", "by key"),
                        Map.of("subject", "eu.paid", "text", "by subject"),
                        Map.of("headers", Map.of("h", "v", "g", "w"), "text", "by header"),
                        text("by offset"),
                        text("by error")));
        kill("s", 5, "a timeout");
        kill("s", 1, "the disk is full");
        await("no lag").until(() -> api.lag("s") == 0);
        assertThat(redrive("s", Map.of("dryRun", true, "deadSince", "2020-01-01T00:00:00Z")))
                .isEqualTo(6);
        assertThat(redrive("s", Map.of("deadBefore", "2020-01-01T00:00:00Z"))).isZero();
        assertThat(redrive("s", Map.of("id", "i", "key", "k"))).isZero();

        Map.of(
                        "by id",
                        Map.of("id", "i"),
                        "by key",
                        Map.of("key", "k"),
                        "by subject",
                        Map.of("subject", "eu.paid"),
                        "by header",
                        Map.of("headers", Map.of("h", "v")),
                        "by offset",
                        Map.of("offset", 4),
                        "by error",
                        Map.of("errorContains", "disk"))
                .forEach((expected, filter) -> {
                    assertThat(redrive("s", filter)).isOne();
                    assertThat(texts(api.pull("s"))).containsExactly(expected);
                });
    }

    @Test
    void aLetterOutlivesItsMessageAndItsExpiry() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.subscribe("repair", "t:dead:s", Map.of());
        api.publish(
                "t",
                List.of(
                        Map.of("id", "i", "key", "k", "headers", Map.of("h", "v"), "text", "a"),
                        text("b"),
                        Map.of("text", "c", "ttl", "2s")));
        List<Seen> first = api.take("s", 3);
        api.ack("s", first.subList(1, 2));
        api.nack("s", List.of(first.getFirst(), first.getLast()), Map.of());
        await("the expiry")
                .until(() -> Instant.now().isAfter(Instant.parse(first.getLast().expireTime())));
        assertThat(texts(api.take("repair", 2))).containsExactly("a", "c");
        ok(api.post("/topics/t/erase", Map.of("beforeOffset", 2)));

        assertThat(redrive("s", Map.of())).isEqualTo(2);
        List<Seen> again = api.pull("s");
        assertThat(again)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("ackId")
                .containsExactly(first.getFirst(), first.getLast());
        assertThat(api.status("s").path("lost").asLong()).isZero();
        api.nack("s", again, Map.of());
        await("the burial").until(() -> api.lag("s") == 0);
        assertThat(api.readTexts("t:dead:s")).containsExactly("a", "c", "a", "c");
    }

    @Test
    void aRedriveWakesAConsumerAndCoversManyPages() {
        int count = 2500;
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publishTexts("t", Bodies.numbers(0, count));
        kill("s", count, "no");
        await("no lag").until(() -> api.lag("s") == 0);

        Queue<Long> offsets = new ConcurrentLinkedQueue<>();
        try (Cellbus client = api.client()) {
            client.consume("s", received -> offsets.add(received.offset()));
            assertThat(client.redrive(
                            RedriveRequest.newBuilder().setSubscription("s").build()))
                    .isEqualTo(count);
            await("no lag").until(() -> api.lag("s") == 0);
        }
        assertThat(offsets).hasSize(count).doesNotHaveDuplicates();
    }

    @Test
    void anUnclearOrUngrantedRedriveIsRefused() {
        api.createTopic("wide", 2);
        api.subscribe("s", "wide", Map.of());
        for (Map<String, ?> unclear : List.<Map<String, ?>>of(
                Map.of("offset", 0),
                Map.of("partition", 2),
                Map.of("partition", 0, "offset", -1),
                Map.of("pageToken", "x"))) {
            refused(api.call("s", "redrive", unclear), Reason.INVALID_ARGUMENT);
        }
        refused(api.granted("wide", "PUBLISH", "CONSUME").call("s", "redrive", Map.of()), Reason.PERMISSION_DENIED);
        refused(api.granted("wide", "MANAGE").call("s", "redrive", Map.of("key", "k")), Reason.PERMISSION_DENIED);
    }

    @Test
    void aLetterOutlastsASeekPastItButNotOneBackToIt() {
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.publishTexts("t", List.of("stays dead", "handled"));
        kill("s", 2, "no");
        await("no lag").until(() -> api.lag("s") == 0);
        ok(api.call("s", "seek", Map.of("offset", 1)));
        api.ack("s", api.take("s", 1));
        ok(api.call("s", "seek", Map.of("to", "LATEST")));

        assertThat(ok(api.get("/topics/t/message-status?offset=1"))
                        .at("/subscriptions/0/state")
                        .asText())
                .isEqualTo("ACKNOWLEDGED");
        assertThat(redrive("s", Map.of())).isOne();
        assertThat(texts(api.pull("s"))).containsExactly("stays dead");
    }
}
