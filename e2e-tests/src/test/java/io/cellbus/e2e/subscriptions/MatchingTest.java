package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Message;
import io.cellbus.api.v1.CursorStatus;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Consumer;
import io.cellbus.client.LogReader;
import io.cellbus.client.Publisher;
import io.cellbus.client.Received;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Subscriptions with subjects and a filter. */
class MatchingTest extends SharedCellTest {
    private static final List<String> SUBJECTS = List.of("eu.de.paid", "eu.paid", "us.ny.paid", "eu.fr.sent", "");

    private static Map<String, Object> order(String subject, Object total) {
        return Map.of("subject", subject, "json", Map.of("total", total));
    }

    private static List<Long> offsets(List<Seen> messages) {
        return messages.stream().map(Seen::offset).toList();
    }

    private String stateOf(long offset) {
        return ok(api.get("/topics/t/message-status?offset=" + offset))
                .at("/subscriptions/0/state")
                .asText();
    }

    @Test
    void underLoadEachGetsWhatABruteForceFilterOfTheLogGives() {
        api.createTopic("t", 3);
        api.subscribe("none", "t", Map.of("subjects", List.of("eu.*.paid", "#.sent")));
        api.subscribe("key", "t", Map.of("order", "KEY", "filter", "MOD(payload.n, 7) = 0"));
        api.subscribe(
                "partition",
                "t",
                Map.of("order", "PARTITION", "subjects", List.of("eu.#"), "filter", "MOD(payload.n, 2) = 1"));
        Map<String, Predicate<Message>> wanted = Map.of(
                "none", message -> Set.of("eu.de.paid", "eu.fr.sent").contains(subjectOf(message)),
                "key", message -> numberOf(message) % 7 == 0,
                "partition", message -> subjectOf(message).startsWith("eu.") && numberOf(message) % 2 == 1);
        Map<String, Queue<Received>> received = new HashMap<>();
        List<Received> log = new ArrayList<>();
        try (Cellbus client = api.client()) {
            List<Consumer> consumers = new ArrayList<>();
            for (String name : wanted.keySet()) {
                Queue<Received> own = new ConcurrentLinkedQueue<>();
                received.put(name, own);
                consumers.add(client.consume(name, own::add));
            }
            try (Publisher publisher = client.publisher("t")) {
                for (int n = 0; n < 30_000; n++) {
                    var _ = publisher.publish(Message.json("{\"n\":" + n + "}")
                            .withKey("k" + n % 101)
                            .withSubject(SUBJECTS.get(n % SUBJECTS.size())));
                }
            }
            await("no lag").until(() -> wanted.keySet().stream().allMatch(name -> api.lag(name) == 0));
            consumers.forEach(Consumer::close);
            for (CursorStatus partition :
                    client.getSubscription("key").getStatus().getPartitionsList()) {
                try (LogReader reader = client.reader("t", partition.getPartition(), 0)) {
                    for (long end = log.size() + partition.getEndOffset(); log.size() < end; ) {
                        log.addAll(reader.poll(Duration.ofSeconds(1)));
                    }
                }
            }
        }

        assertThat(log).hasSize(30_000);
        wanted.forEach((name, matches) -> {
            List<Received> expected =
                    log.stream().filter(each -> matches.test(each.message())).toList();
            assertThat(numbersByKey(received.get(name), name.equals("none"))).isEqualTo(numbersByKey(expected, false));
            assertThat(api.status(name).path("skipped").asInt()).isEqualTo(log.size() - expected.size());
        });
    }

    private static String subjectOf(Message message) {
        return Objects.requireNonNullElse(message.subject(), "");
    }

    private static int numberOf(Message message) {
        String json = message.payload().toStringUtf8();
        return Integer.parseInt(json, "{\"n\":".length(), json.length() - 1, 10);
    }

    private static Map<Integer, List<Integer>> numbersByKey(Collection<Received> messages, boolean sort) {
        Stream<Integer> numbers = messages.stream().map(each -> numberOf(each.message()));
        return (sort ? numbers.sorted() : numbers).collect(Collectors.groupingBy(n -> n % 101));
    }

    @Test
    void skippedMessagesAreCountedAndNeedNoAck() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("subjects", List.of("eu.#"), "filter", "1000 / payload.total < 10"));
        api.publish(
                "t",
                List.of(
                        order("eu", 500),
                        order("us", 500),
                        order("eu", 5),
                        order("eu", "500"),
                        order("eu", 0),
                        Map.of("subject", "eu", "text", "no JSON")));
        assertThat(List.of(stateOf(0), stateOf(1))).containsExactly("WAITING", "FILTERED");

        List<Seen> held = api.pull("s");
        assertThat(offsets(held)).containsExactly(0L);
        assertThat(api.lag("s")).isOne();
        api.ack("s", held);

        JsonNode status = api.status("s");
        assertThat(Stream.of("lag", "skipped", "notJson", "wrongType", "failed")
                        .map(field -> status.path(field).asInt()))
                .containsExactly(0, 5, 1, 1, 1);
        assertThat(List.of(stateOf(0), stateOf(2))).containsExactly("ACKNOWLEDGED", "FILTERED");
    }

    @Test
    void aChangeAppliesFromThenOnAndASeekAppliesItToThePast() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("filter", "payload.total > 100"));
        api.publish("t", List.of(order("a", 1), order("a", 200)));
        api.ack("s", api.take("s", 1));

        api.subscribe("s", "t", Map.of("filter", "payload.total < 100"));
        api.publish("t", List.of(order("a", 2), order("a", 300)));
        assertThat(offsets(api.pull("s"))).containsExactly(2L);
        assertThat(stateOf(0)).isEqualTo("SETTLED");

        ok(api.call("s", "seek", Map.of("to", "EARLIEST")));
        assertThat(offsets(api.pull("s"))).containsExactly(0L, 2L);
    }

    @Test
    void aWaitingPullGetsWhatAChangeOfFilterFrees() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("order", "PARTITION"));
        api.publish("t", List.of(order("a", 1), order("a", 200)));
        List<Seen> first = api.take("s", 1);
        ok(api.call("s", "nack", Map.of("ackIds", List.of(first.getFirst().ackId()), "delay", "3600s")));
        CompletableFuture<JsonNode> waiting =
                CompletableFuture.supplyAsync(() -> ok(api.call("s", "pull", Map.of("wait", "20s"))));

        api.subscribe("s", "t", Map.of("order", "PARTITION", "filter", "payload.total > 100"));

        assertThat(waiting.join().at("/messages/0/offset").asInt()).isOne();
    }

    @Test
    void aPullThatDoesNotWaitFindsAMatchFarIntoTheBacklog() {
        api.createTopic("t", 1);
        api.subscribe("s", "t", Map.of("subjects", List.of("rare")));
        api.publishTexts("t", Bodies.numbers(0, 40_000));
        api.publish("t", List.of(order("rare", 1)));

        assertThat(offsets(api.pull("s"))).containsExactly(40_000L);
    }

    @Test
    void aPatternAppliesThemToEachTopic() {
        api.subscribe("s", "shop.*", Map.of("subjects", List.of("eu"), "filter", "payload.total > 100"));
        for (String topic : List.of("shop.a", "shop.b")) {
            api.createTopic(topic, 1);
            api.publish(topic, List.of(order("us", 200), order("eu", 1), order("eu", 200)));
        }

        assertThat(offsets(api.take("s", 2))).containsExactly(2L, 2L);
        assertThat(api.status("s").path("skipped").asInt()).isEqualTo(4);
    }

    @Test
    void aBadFilterIsRefusedAndTheTreeIsNeitherShownNorTaken() {
        api.createTopic("t", 1);
        Response refused = api.put("/subscriptions/s", Map.of("topic", "t", "filter", "payload.total >"));
        assertThat(refused.statusCode()).isEqualTo(400);
        assertThat(refused.asString()).contains("filter").containsIgnoringCase("line 1, column");
        Map<String, Object> filtered = Map.of("topic", "t", "filter", "key = 'a'", "filterTree", "AAAA");
        assertThat(api.granted("#", "MANAGE").put("/subscriptions/s", filtered).statusCode())
                .isEqualTo(403);

        JsonNode saved = ok(api.put("/subscriptions/s", filtered));
        assertThat(saved.path("filter").asText()).isEqualTo("key = 'a'");
        assertThat(saved.toString() + ok(api.get("/subscriptions"))).doesNotContain("filterTree");
        assertThat(ok(api.put("/subscriptions/s", filtered)).path("etag")).isEqualTo(saved.path("etag"));
        api.publish("t", List.of(Bodies.keyed("b", "m"), Bodies.keyed("a", "m")));
        assertThat(offsets(api.pull("s"))).containsExactly(1L);
    }
}
