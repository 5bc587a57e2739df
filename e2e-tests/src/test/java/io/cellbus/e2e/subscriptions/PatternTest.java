package io.cellbus.e2e.subscriptions;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Bodies.numbers;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Eventually.resultOf;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.fixture.Seen.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Concurrently;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Which topics a subscription over a pattern reads, and who may use it. */
class PatternTest extends SharedCellTest {
    @Test
    void laterTopicsAreReadFromTheirFirstMessageWhateverTheStart() {
        api.createWith("orders.eu", "old");
        api.subscribe("all", "orders.*", Map.of());
        api.subscribe("new", "orders.*", Map.of("start", "LATEST"));
        api.publishTexts("orders.eu", List.of("fresh"));
        api.createWith("orders.us", "first");
        api.createWith("orders", "too short");
        api.createWith("orders.us.paid", "too long");
        admin.newWorkspace().createWith("orders.uk", "elsewhere");
        api.subscribe("new", "orders.*", Map.of("start", "LATEST", "maxAttempts", 9));

        assertThat(named(api.pull("new"))).containsExactlyInAnyOrder("orders.eu fresh", "orders.us first");
        List<Seen> all = api.take("all", 3);
        JsonNode status = api.status("all");
        assertThat(status.path("lag").asLong()).isEqualTo(3);
        assertThat(status.path("topics").fieldNames()).toIterable().containsExactly("orders.eu", "orders.us");
        assertThat(status.at("/topics/orders.eu/inFlight").asLong()).isEqualTo(2);

        api.ack("all", all);
        assertThat(api.lag("all")).isZero();
        api.publishTexts("orders.us", List.of("second"));
        assertThat(api.lag("all")).isOne();
        assertThat(ok(api.get("/subscriptions")).path("subscriptions").findValuesAsText("name"))
                .containsExactly("all", "new");
    }

    @Test
    void aWaitingPullWakesForANewTopicAndForANewPartition() {
        api.subscribe("s", "#", Map.of());
        Future<List<Seen>> waiting = Concurrently.start(() -> api.pull("s", 1, "60s"));
        assertThat(api.pull("s", 1, "0.1s")).isEmpty();
        api.createWith("t", "0");
        assertThat(named(resultOf(waiting))).containsExactly("t 0");

        waiting = Concurrently.start(() -> api.take("s", 20));
        api.createTopic("t", 4);
        api.publish("t", numbers(0, 20).stream().map(key -> keyed(key, key)).toList());
        assertThat(texts(resultOf(waiting))).containsExactlyInAnyOrderElementsOf(numbers(0, 20));
    }

    @Test
    void topicsAndSubscriptionsThatAreMadeAtOnceAllFindEachOther() {
        Concurrently.run(
                12,
                n -> ok(
                        n % 2 == 0
                                ? api.put("/topics/t." + n, Map.of())
                                : api.put("/subscriptions/s" + n, Map.of("topic", "t.*", "start", "LATEST"))));
        for (int n = 1; n < 12; n += 2) {
            assertThat(api.status("s" + n).path("topics")).hasSize(6);
        }
    }

    @Test
    void aTopicThatIsDeletedAndMadeAgainDisturbsNoOther() {
        api.subscribe("s", "*", Map.of());
        api.createWith("a", "gone");
        api.createWith("b", "kept");
        List<Seen> held = api.take("s", 2);
        api.publishTexts("a", List.of("unread"));
        ok(api.delete("/topics/a"));
        api.createWith("a", "again");

        assertThat(named(api.pull("s"))).containsExactly("a again");
        assertThat(api.settle("s", "ack", held, Map.of()))
                .isEqualTo(Seen.ackIds(
                        held.stream().filter(seen -> seen.topic().equals("a")).toList()));
        assertThat(api.lag("s")).isOne();

        ok(api.delete("/subscriptions/s"));
        api.subscribe("s", "*", Map.of());
        assertThat(named(api.pull("s"))).containsExactlyInAnyOrder("a again", "b kept");
        refused(api.call("s", "ack", Map.of("ackIds", Seen.ackIds(held))), Reason.INVALID_ARGUMENT);
    }

    @Test
    void itNeverReadsItsOwnDeadLetters() {
        api.createWith("t", "bad");
        api.subscribe("named", "#", Map.of("maxAttempts", 1, "deadLetterTopic", "failed"));
        api.nack("named", api.take("named", 1), Map.of());
        assertThat(api.read("failed", 0).getFirst().headers())
                .containsEntry("cellbus-dead-topic", "t")
                .containsEntry("cellbus-dead-subscription", "named");
        assertThat(api.pull("named")).isEmpty();
        refused(api.put("/subscriptions/named", Map.of("topic", "#")), Reason.IMMUTABLE_FIELD);

        api.subscribe("plain", "#", Map.of("maxAttempts", 1));
        api.nack("plain", api.take("plain", 2), Map.of());
        await("both burials").until(() -> api.lag("plain") == 0);
        assertThat(api.readTexts("t:dead:plain")).containsExactly("bad");
        assertThat(api.readTexts("failed:dead:plain")).containsExactly("bad");
        assertThat(api.pull("plain")).isEmpty();
    }

    @Test
    void everyCallNeedsTheGrantOnAllThatThePatternCouldMatch() {
        api.createWith("orders.eu", "secret");
        Caller narrow = api.granted("orders.*", "CONSUME", "MANAGE");
        narrow.subscribe("narrow", "orders.*", Map.of());
        api.granted("orders.#", "MANAGE").subscribe("wide", "orders.*.#", Map.of());

        refused(narrow.put("/subscriptions/other", Map.of("topic", "*.eu")), Reason.PERMISSION_DENIED);
        refused(narrow.put("/subscriptions/wide", Map.of("topic", "orders.*")), Reason.PERMISSION_DENIED);
        refused(narrow.get("/subscriptions/wide"), Reason.PERMISSION_DENIED);
        refused(narrow.delete("/subscriptions/wide"), Reason.PERMISSION_DENIED);
        for (String verb : List.of("pull", "ack", "nack", "extend", "seek", "redrive")) {
            refused(narrow.call("wide", verb, Map.of()), Reason.PERMISSION_DENIED);
        }
        assertThat(ok(narrow.get("/subscriptions")).path("subscriptions").findValuesAsText("name"))
                .containsExactly("narrow");
        assertThat(standings(narrow)).containsExactly("narrow WAITING");

        assertThat(texts(api.granted("orders.#", "CONSUME").pull("wide"))).containsExactly("secret");
        assertThat(standings(api)).containsExactly("narrow WAITING", "wide IN_FLIGHT");
    }

    @Test
    void aMalformedPatternIsRefusedAndALongOneWorks() {
        for (String pattern : List.of("orders*", "a..*", "t:dead:*", "'.*", "*.".repeat(100) + "*")) {
            assertThat(refused(api.put("/subscriptions/s", Map.of("topic", pattern)), Reason.INVALID_ARGUMENT))
                    .contains("topic pattern");
        }
        api.subscribe("s", "#.a.".repeat(49) + "#", Map.of());
        api.createWith("a.".repeat(48) + "b.".repeat(50) + "b", "one short");
        api.createWith("a.b.".repeat(49) + "b", "enough");
        assertThat(texts(api.pull("s"))).containsExactly("enough");
    }

    private static List<String> standings(Caller caller) {
        return ok(caller.get("/topics/orders.eu/message-status?offset=0"))
                .path("subscriptions")
                .valueStream()
                .map(each -> each.path("subscription").asText() + " "
                        + each.path("state").asText())
                .toList();
    }

    static List<String> named(List<Seen> messages) {
        return messages.stream().map(seen -> seen.topic() + " " + seen.text()).toList();
    }
}
