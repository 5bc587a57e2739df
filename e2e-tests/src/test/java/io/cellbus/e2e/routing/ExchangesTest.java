package io.cellbus.e2e.routing;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.routing.Exchanges.about;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExchangesTest extends SharedCellTest {
    private Exchanges exchanges;

    @BeforeEach
    void makeExchange() {
        exchanges = new Exchanges(api);
        exchanges.create("x", "TOPIC");
    }

    @Test
    void aMessageReachesEachMatchingTopicOnceAsItWasSentAndAnUnroutableOneIsKept() {
        exchanges.route("x", "eu.#", "eu");
        exchanges.route("x", "*.paid", "paid");
        exchanges.bind("again", "x", Map.of("pattern", "eu.paid", "topic", "eu"));
        exchanges.publish(
                "x",
                List.of(
                        Map.of("id", "i", "key", "k", "subject", "eu.paid", "headers", Map.of("h", "v"), "text", "a"),
                        about("us.paid", "b"),
                        about("us.new", "c"),
                        about("eu", "d"),
                        Map.of("id", "i", "subject", "eu.paid", "text", "a repeat")));

        JsonNode status = exchanges.drained("x");
        assertThat(api.readTexts("eu")).containsExactly("a", "d");
        assertThat(api.readTexts("paid")).containsExactly("a", "b");
        assertThat(api.read("eu", 0).getFirst())
                .extracting(Seen::id, Seen::key, Seen::subject, Seen::headers)
                .containsExactly("i", "k", "eu.paid", Map.of("h", "v"));
        assertThat(api.readTexts(status.path("unroutableTopic").asText())).containsExactly("c");
        assertThat(Stream.of("published", "delivered", "unroutable")
                        .map(count -> status.path(count).asInt()))
                .containsExactly(4, 5, 1);
    }

    @Test
    void anEmptySubjectReachesOnlyTheEmptyPatternsOfItsOwnExchange() {
        exchanges.create("y", "TOPIC");
        exchanges.route("x", "", "of-x");
        exchanges.route("y", "", "of-y");
        exchanges.publish("x", List.of(about("", "empty"), Bodies.text("none"), about("a", "other")));

        exchanges.drained("x");
        assertThat(api.readTexts("of-x")).containsExactly("empty", "none");
        assertThat(api.readTexts("of-y")).isEmpty();
    }

    @Test
    void filtersApplyAlongAChainAndCountWhatTheyCannotRead() {
        exchanges.create("y", "FANOUT");
        api.createTopic("large", 1);
        exchanges.bind("on", "x", Map.of("pattern", "#", "toExchange", "y", "filter", "payload.n > 9007199254740992"));
        exchanges.bind("large", "y", Map.of("topic", "large", "filter", "key IS NULL"));
        exchanges.publish(
                "x",
                List.of(
                        Map.of("json", Map.of("n", 9007199254740993L)),
                        Map.of("json", Map.of("n", 9007199254740992L)),
                        Map.of("json", Map.of("n", 9007199254740993L), "key", "k"),
                        Map.of("json", Map.of("n", "many")),
                        Bodies.text("plain")));

        JsonNode status = exchanges.drained("x");
        assertThat(api.read("large", 0)).extracting(Seen::json).containsExactly(Map.of("n", 9007199254740993L));
        assertThat(Stream.of("unroutable", "notJson", "wrongType")
                        .map(count -> status.path(count).asInt()))
                .containsExactly(4, 1, 1);
    }

    @Test
    void keysKeepTheirPartitionsAndOrderWhileTheTargetGrows() {
        exchanges.route("x", "#", "t");
        List<String> sent = new ArrayList<>();
        for (int partitions = 1; partitions <= 3; partitions++) {
            List<String> texts = Bodies.numbers(100 * partitions, 100 * partitions + 100);
            api.createTopic("t", partitions);
            exchanges.publish(
                    "x",
                    texts.stream()
                            .map(text -> Bodies.keyed("k" + text.charAt(2), text))
                            .toList());
            sent.addAll(texts);
        }

        exchanges.drained("x");
        List<List<String>> stored = IntStream.range(0, 3)
                .mapToObj(each -> Seen.texts(api.read("t", each)))
                .toList();
        assertThat(stored).allSatisfy(texts -> assertThat(texts).isNotEmpty().isSorted());
        assertThat(stored.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    void aTargetThatRefusesForGoodHasItsCopyDeadLetteredWithTheReason() {
        for (String topic : List.of("all", "gone", "strict")) {
            exchanges.route("x", "#", topic);
        }
        ok(api.put("/topics/keyed", Map.of("compacted", true)));
        exchanges.bind("keyed", "x", Map.of("pattern", "#", "topic", "keyed"));
        ok(api.put("/schemas/number", Map.of("definition", "{\"type\": \"number\"}")));
        ok(api.put("/topics/strict", Map.of("schema", "number")));
        ok(api.delete("/topics/gone"));
        ok(api.delete("/topics/x:exchange:dead"));
        exchanges.publish(
                "x",
                List.of(
                        Map.of("key", "k", "json", 1),
                        Map.of("id", "i", "json", "two"),
                        Map.of("key", "l", "json", 3)));

        JsonNode status = exchanges.drained("x");
        assertThat(api.count("all")).isEqualTo(3);
        assertThat(api.read("strict", 0)).extracting(Seen::json).containsExactly(1, 3);
        assertThat(api.read("keyed", 0)).extracting(Seen::json).containsExactly(1, 3);
        assertThat(status.path("deadLettered").asInt()).isEqualTo(5);
        assertThat(api.read(status.path("deadLetterTopic").asText(), 0))
                .extracting(letter -> letter.json() + " " + letter.headers().get("cellbus-dead-target") + " "
                        + letter.headers().get("cellbus-dead-error").replaceAll(":.*", ""))
                .containsExactlyInAnyOrder(
                        "1 gone NOT_FOUND",
                        "two gone NOT_FOUND",
                        "3 gone NOT_FOUND",
                        "two strict SCHEMA_VIOLATION",
                        "two keyed INVALID_ARGUMENT");
    }

    @Test
    void theLargestMessageAndAScheduledOneArriveWhole() {
        exchanges.route("x", "#", "t");
        String large = "x".repeat(Limits.PAYLOAD_BYTES);
        exchanges.publish("x", List.of(Bodies.text(large), Map.of("text", "later", "delay", "3600s")));

        exchanges.drained("x");
        List<Seen> stored = api.read("t", 0);
        assertThat(stored.getFirst().text().equals(large)).isTrue();
        assertThat(stored.getLast().deliverTime()).isNotNull();
        assertThat(ok(api.get("/topics/t/scheduled")).path("messages")).hasSize(1);
        assertThat(ok(api.get("/topics/x:exchange:inbox/scheduled")).path("messages"))
                .isEmpty();
        refused(api.post("/topics/x:exchange:inbox/scheduled/cancel", Map.of("offset", 1)), Reason.INVALID_ARGUMENT);
        refused(api.put("/subscriptions/s", Map.of("topic", "x:exchange:inbox")), Reason.INVALID_ARGUMENT);
    }

    @Test
    void deletingItDeliversWhatItTookFirstAndItsNameCanBeUsedAgain() {
        exchanges.route("x", "#", "t");
        List<String> texts = Bodies.numbers(0, 5000);
        exchanges.publish("x", texts.stream().map(Bodies::text).toList());
        ok(api.delete("/exchanges/x"));

        assertThat(api.readTexts("t")).isEqualTo(texts);
        refused(api.get("/bindings/t"), Reason.NOT_FOUND);
        assertThat(refused(exchanges.tryPublish("x", List.of(Bodies.text("late"))), Reason.NOT_FOUND))
                .contains("exchange");

        exchanges.create("x", "FANOUT");
        exchanges.publish("x", List.of(Bodies.text("anew")));
        assertThat(exchanges.drained("x").path("unroutable").asInt()).isOne();
        assertThat(api.count("t")).isEqualTo(texts.size());
    }

    @Test
    void aQuotaHoldsBackOnlyTheCopiesThatDoNotFitAndNoDeadLetter() {
        List<String> topics = List.of("a", "b", "c");
        topics.forEach(topic -> exchanges.route("x", "#", topic));
        ok(admin.in(api.workspace()).put("", Map.of("quota", Map.of("storedBytes", 1_000_000))));
        exchanges.publish("x", List.of(Map.of("base64", Bodies.noise(1, 600_000))));

        JsonNode waiting = exchanges.awaitWaitingTarget("x");
        assertThat(waiting.path("lastError").asText()).contains("quota");
        Eventually.await("two copies")
                .until(() -> topics.stream().mapToLong(api::count).sum() == 2);
        assertThat(new Exchanges(api.granted("x", "PUBLISH"))
                        .awaitWaitingTarget("x")
                        .path("topic")
                        .asText())
                .isEmpty();

        ok(api.delete("/topics/" + waiting.path("topic").asText()));
        assertThat(exchanges.drained("x").path("deadLettered").asInt()).isOne();
    }
}
