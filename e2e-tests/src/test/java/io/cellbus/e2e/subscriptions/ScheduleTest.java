package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.client.Cellbus;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Messages with a delivery time or an expiry. */
class ScheduleTest extends SharedCellTest {
    private static final String FAR = "86400s";

    @BeforeEach
    void createTopic() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
    }

    private static Map<String, Object> delayed(String id, String delay) {
        return Map.of("id", id, "text", id, "delay", delay);
    }

    @Test
    void aPendingMessageBlocksNothingAndWakesAWaitingPull() {
        api.publish("t", List.of(delayed("far", FAR), delayed("soon", "1.5s"), text("now")));
        List<Seen> first = api.take("s", 1);
        api.ack("s", first);
        List<Seen> second = api.pull("s", 10, "60s");
        Instant arrived = Instant.now();

        List<Seen> both = List.of(first.getFirst(), second.getFirst());
        assertThat(texts(both)).containsExactlyInAnyOrder("now", "soon");
        assertThat(Instant.parse(api.read("t", 0).get(1).deliverTime())).isBeforeOrEqualTo(arrived);
        api.ack("s", second);
        api.subscribe("late", "t", Map.of());
        assertThat(api.status("s").path("scheduled").asLong()).isOne();
        assertThat(api.status("late").path("scheduled").asLong()).isOne();
        assertThat(List.of(api.lag("s"), api.lag("late"))).containsExactly(0L, 2L);
        assertThat(texts(api.pull("late"))).containsExactly("soon", "now");
    }

    @Test
    void pendingMessagesAreListedSoonestFirstAcrossPartitionsAndPages() {
        api.createTopic("wide", 3);
        List<Map<String, Object>> messages = new ArrayList<>(List.of(text("plain")));
        for (int i = 0; i < 30; i++) {
            messages.add(delayed("m" + i, (90_000 - i / 6) + "s"));
        }
        api.publish("wide", messages);
        ok(api.post("/topics/wide/scheduled/cancel", Map.of("id", "m7")));

        List<Seen> listed = new ArrayList<>();
        String token = "";
        do {
            JsonNode page = ok(api.get("/topics/wide/scheduled?pageSize=4&pageToken=" + token));
            assertThat(page.path("messages").size()).isBetween(1, 4);
            listed.addAll(Bodies.listOf(page.path("messages"), Seen.class));
            token = page.path("nextPageToken").asText();
        } while (!token.isEmpty());
        assertThat(texts(listed)).hasSize(29).doesNotHaveDuplicates().doesNotContain("m7", "plain");
        assertThat(listed.stream()
                        .map(seen -> Instant.parse(seen.deliverTime()))
                        .toList())
                .isSorted();
        refused(api.get("/topics/wide/scheduled?pageToken=nonsense"), Reason.INVALID_ARGUMENT);
        try (Cellbus client = api.client()) {
            assertThat(client.messages("wide")
                            .scheduled()
                            .map(found -> found.message().payloadText()))
                    .containsExactlyElementsOf(texts(listed));
        }
    }

    @Test
    void aCancelledMessageReachesNoSubscriptionNowOrLater() {
        api.publish("t", List.of(delayed("a", "3s"), delayed("b", "3s"), delayed("c", "3s"), text("plain")));
        ok(api.post("/topics/t/scheduled/cancel", Map.of("offset", 1)));
        api.ack("s", api.take("s", 1));
        assertThat(ok(api.post("/topics/t/scheduled/cancel", Map.of("id", "b")))
                        .path("offset")
                        .asLong())
                .isOne();

        assertThat(texts(api.take("s", 2))).containsExactly("a", "c");
        refused(api.post("/topics/t/scheduled/cancel", Map.of("id", "a")), Reason.WRONG_STATE);
        refused(api.post("/topics/t/scheduled/cancel", Map.of("offset", 3)), Reason.WRONG_STATE);
        refused(api.post("/topics/t/scheduled/cancel", Map.of("offset", 4)), Reason.NOT_FOUND);
        api.subscribe("late", "t", Map.of());
        ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        for (String subscription : List.of("s", "late")) {
            assertThat(api.lag(subscription)).isEqualTo(3);
            assertThat(texts(api.pull(subscription))).containsExactly("a", "c", "plain");
        }
    }

    @Test
    void listingAndCancellingNeedTheirGrants() {
        api.publish("t", List.of(delayed("a", FAR)));
        Map<String, ?> which = Map.of("id", "a");
        for (String action : List.of("PUBLISH", "CONSUME")) {
            refused(api.granted("t", action).post("/topics/t/scheduled/cancel", which), Reason.PERMISSION_DENIED);
        }
        refused(api.granted("t", "PUBLISH", "MANAGE").get("/topics/t/scheduled"), Reason.PERMISSION_DENIED);
        assertThat(ok(api.get("/topics/t/scheduled")).path("messages")).hasSize(1);
        ok(api.granted("t", "PUBLISH", "CONSUME").post("/topics/t/scheduled/cancel", which));
        assertThat(ok(api.get("/topics/t/scheduled")).path("messages")).isEmpty();
    }

    @Test
    void anExpiredMessageIsCountedAndNotDeliveredNotEvenAsARetry() {
        api.publish(
                "t",
                List.of(
                        Map.of("text", "retried", "ttl", "3s"),
                        Map.of("text", "stale", "ttl", "0.001s"),
                        Map.of("text", "fresh", "ttl", FAR)));
        List<Seen> first = api.take("s", 1);
        assertThat(texts(first)).containsExactly("retried");
        api.nack("s", first, Map.of("delay", "3s"));

        assertThat(texts(api.take("s", 1))).containsExactly("fresh");
        assertThat(api.status("s").path("expired").asLong()).isEqualTo(2);
        assertThat(api.lag("s")).isOne();
        assertThat(api.count("t:dead:s")).isZero();
    }

    @Test
    void aPublishWithTooManyDeliveryTimesIsRefusedWhole() {
        List<Map<String, Object>> messages = IntStream.rangeClosed(0, Limits.DELIVERY_TIMES)
                .mapToObj(i -> Map.<String, Object>of("text", "m", "delay", (600 + i) + "s"))
                .toList();

        refused(api.tryPublish("t", messages), Reason.TOO_LARGE);
        assertThat(api.count("t")).isZero();
        assertThat(api.publish("t", messages.subList(1, messages.size()))).hasSize(Limits.DELIVERY_TIMES);
    }
}
