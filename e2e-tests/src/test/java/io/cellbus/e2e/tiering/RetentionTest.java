package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.e2e.fixture.AsService;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What age and size remove, and what they may not. */
class RetentionTest extends HurriedTest {
    @Test
    void oldMessagesGoFromEveryTierAndOffsetsCarryOn() {
        api.createTopic("t", 1);
        api.publishTexts("t", numbers(0, 10));
        cell.moveToCold(api, "t");
        api.publishTexts("t", numbers(10, 20));
        cell.awaitOffload();
        Set<String> objects = cell.objectsOf(api, "t");

        ok(api.put("/topics/t", Map.of("retention", "0.2s")));
        await("the expiry").until(() -> start("t") == 20);
        await("the objects to go")
                .ignoreException(UncheckedIOException.class)
                .until(() -> Collections.disjoint(objects, cell.objects()));
        assertThat(api.count("t")).isZero();

        ok(api.put("/topics/t", Map.of("retention", "0s")));
        assertThat(api.publishTexts("t", List.of("next")).getFirst().offset()).isEqualTo(20);
        JsonNode page = ok(api.get("/topics/t/messages?offset=3"));
        assertThat(page.path("lost").asLong()).isEqualTo(17);
        assertThat(page.findValuesAsText("text")).containsExactly("next");
    }

    @Test
    void aWorkersSequenceOutlivesItsMessages() {
        ok(api.put("/topics/t", Map.of("retention", "0.2s")));
        AsService worker = AsService.beside(api);
        worker.stores(AsService.batch("t", 1, 9, Message.text("once")));
        await("the expiry").until(() -> start("t") == 1);
        cell.awaitOffload();
        cell.service.start();

        worker.stores(AsService.batch("t", 2, 9, Message.text("once")));

        assertThat(status("t").at("/partitions/0/endOffset").asLong()).isEqualTo(1);
    }

    @Test
    void aSizeLimitKeepsTheNewest() {
        long maxBytes = 2L * Limits.MIB;
        ok(api.put("/topics/t", Map.of("maxBytes", maxBytes)));
        List<String> sent = IntStream.range(0, 12)
                .mapToObj(n -> Bodies.noiseText(n, 400 * Limits.KIB))
                .toList();
        sent.forEach(text -> api.publishTexts("t", List.of(text)));
        cell.awaitOffload();
        await("the topic to fit")
                .until(() -> status("t")
                                .path("bytes")
                                .valueStream()
                                .mapToLong(JsonNode::asLong)
                                .sum()
                        <= maxBytes);

        List<String> left = Seen.texts(history("t"));
        assertThat(left.size()).isBetween(4, 7);
        assertThat(left.equals(sent.subList(sent.size() - left.size(), sent.size())))
                .as("the newest")
                .isTrue();
    }

    @Test
    void aSubscriptionHoldsWhatItHasNotAcknowledgedAndStatusNamesIt() {
        api.createTopic("t", 1);
        api.subscribe("fast", "t", Map.of());
        api.subscribe("slow", "t", Map.of());
        api.publishTexts("t", numbers(0, 10));
        api.ack("fast", api.take("fast", 10));
        api.ack("slow", api.take("slow", 4));
        ok(api.put("/topics/t", Map.of("retention", "0.1s", "maxBytes", 1)));

        await("the expiry").until(() -> start("t") == 4);
        JsonNode hold = status("t").path("oldestHold");
        assertThat(hold.path("subscription").asText()).isEqualTo("slow");
        assertThat(hold.path("offset").asLong()).isEqualTo(4);

        cell.awaitOffload();
        List<Seen> rest = api.take("slow", 6);
        assertThat(Seen.texts(rest)).isEqualTo(numbers(4, 10));
        api.ack("slow", rest);
        await("the rest to expire").until(() -> start("t") == 10);
        assertThat(status("t").has("oldestHold")).isFalse();
    }

    @Test
    void aHardLimitRemovesHeldMessagesAndTheSubscriptionIsToldHowMany() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of());
        api.publishTexts("t", numbers(0, 10));
        api.ack("s", api.take("s", 3));
        ok(api.put("/topics/t", Map.of("retention", "0.1s", "hardLimit", true)));
        await("the expiry")
                .until(() -> ok(api.get("/topics/t/messages")).path("lost").asLong() == 10);

        ok(api.put("/topics/t", Map.of("retention", "0s")));
        api.publishTexts("t", List.of("next"));
        assertThat(Seen.texts(api.take("s", 1))).containsExactly("next");
        assertThat(api.status("s").path("lost").asLong()).isEqualTo(7);
    }

    @Test
    void deadLettersDoNotExpireUnlessSomebodySaysSo() {
        api.createTopic("t", 1);
        api.createTopic("by-hand", 1);
        api.subscribe("s", "t", Map.of("maxAttempts", 1));
        api.subscribe("other", "t", Map.of("maxAttempts", 1, "deadLetterTopic", "by-hand"));
        api.publishTexts("t", List.of("poison"));
        for (String subscription : List.of("s", "other")) {
            api.nack(subscription, api.take(subscription, 1), Map.of());
        }
        await("the dead letter").until(() -> api.count("by-hand") == 1);
        assertThat(status("by-hand").at("/oldestHold/kind").asText()).isEqualTo("DEAD_LETTERS");

        String madeForIt =
                ok(api.get("/subscriptions/s")).path("deadLetterTopic").asText();
        await("its topic").until(() -> api.get("/topics/" + madeForIt).statusCode() == 200);
        assertThat(ok(api.get("/topics/" + madeForIt)).path("retention").asText())
                .isEqualTo("0s");

        ok(api.put("/topics/by-hand", Map.of("retention", "0.1s")));
        await("the expiry").until(() -> start("by-hand") == 1);
    }
}
