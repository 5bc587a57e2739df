package io.cellbus.e2e.routing;

import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static io.cellbus.e2e.routing.Exchanges.about;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BindingsTest extends SharedCellTest {
    private static final Map<String, Object> ALL_GRANTS =
            Map.of("grants", List.of(Bodies.grant("#", "PUBLISH", "CONSUME", "MANAGE")));

    private Exchanges exchanges;

    @BeforeEach
    void makeExchange() {
        exchanges = new Exchanges(api);
        exchanges.create("x", "TOPIC");
    }

    @Test
    void aMessageGoesByTheBindingsOfItsOwnTimeHoweverLateItIsDelivered() {
        exchanges.create("y", "DIRECT");
        exchanges.bind("on", "x", Map.of("pattern", "#", "toExchange", "y"));
        exchanges.route("x", "#", "prompt");
        api.createTopic("late", 1);
        bindAndRevoke("gate", Map.of("pattern", "gate", "topic", "late"));

        exchanges.publish("x", List.of(about("gate", "0"), about("a", "before")));
        exchanges.bind("b", "y", Map.of("pattern", "a", "topic", "late"));
        exchanges.publish("x", List.of(about("a", "1"), about("b", "not yet")));
        exchanges.bind("b", "y", Map.of("pattern", "b", "topic", "late"));
        exchanges.publish("x", List.of(about("a", "no longer"), about("b", "2")));
        ok(api.delete("/bindings/on"));
        ok(api.delete("/exchanges/y"));
        exchanges.publish("x", List.of(about("b", "after")));

        Eventually.await("the other target").until(() -> api.count("prompt") == 7);
        assertThat(exchanges.awaitWaitingTarget("x").path("topic").asText()).isEqualTo("late");
        assertThat(ok(api.get("/bindings/gate")).at("/status/state").asText()).isEqualTo("PAUSED");
        assertThat(api.count("late")).isZero();

        exchanges.bind("gate", "x", Map.of("pattern", "gate", "topic", "late"));
        exchanges.drained("x");
        assertThat(api.readTexts("late")).containsExactly("0", "1", "2");
    }

    @Test
    void aPausedBindingKeepsItsExchangeAndDeletingItDeadLettersWhatItHeld() {
        api.createTopic("t", 1);
        bindAndRevoke("b", Map.of("pattern", "#", "topic", "t"));
        exchanges.publish("x", List.of(Bodies.text("held")));
        exchanges.awaitWaitingTarget("x");
        assertThat(refused(api.delete("/exchanges/x"), Reason.WRONG_STATE)).contains("yet to deliver");
        exchanges.publish("x", List.of(Bodies.text("held too")));
        ok(api.delete("/bindings/b"));

        exchanges.drained("x");
        assertThat(api.count("t")).isZero();
        assertThat(api.read("x:exchange:dead", 0))
                .hasSize(2)
                .allSatisfy(letter ->
                        assertThat(letter.headers().get("cellbus-dead-error")).startsWith("PERMISSION_DENIED"));
    }

    private void bindAndRevoke(String binding, Map<String, ?> settings) {
        Caller author =
                api.as(ok(api.put("/tokens/author", ALL_GRANTS)).path("token").asText());
        new Exchanges(author).bind(binding, "x", settings);
        ok(api.delete("/tokens/author"));
    }

    @Test
    void changesAmongPublishesTakeEffectAtOnce() {
        api.createTopic("t", 1);
        List<String> expected = new ArrayList<>();
        for (int round = 0; round < 20; round++) {
            exchanges.bind("b", "x", Map.of("pattern", "s" + round % 2, "topic", "t"));
            exchanges.publish("x", List.of(about("s0", round + " s0"), about("s1", round + " s1")));
            expected.add(round + " s" + round % 2);
        }

        exchanges.drained("x");
        assertThat(api.readTexts("t")).isEqualTo(expected);
    }

    @Test
    void aCycleIsRefusedAndNamed() {
        exchanges.create("y", "FANOUT");
        exchanges.create("z", "FANOUT");
        exchanges.bind("xy", "x", Map.of("toExchange", "y"));
        exchanges.bind("yz", "y", Map.of("toExchange", "z"));
        exchanges.bind("xz", "x", Map.of("toExchange", "z"));

        assertThat(refused(exchanges.tryBind("zy", "z", Map.of("toExchange", "y")), Reason.INVALID_ARGUMENT))
                .contains("z -> y -> z");
        refused(exchanges.tryBind("xx", "x", Map.of("toExchange", "x")), Reason.INVALID_ARGUMENT);
        refused(exchanges.tryBind("in", "x", Map.of("topic", "x:exchange:inbox")), Reason.INVALID_ARGUMENT);
        refused(api.delete("/exchanges/z"), Reason.WRONG_STATE);
        refused(api.get("/bindings/zy"), Reason.NOT_FOUND);
    }

    @Test
    void badSettingsAreRefusedWithTheirCause() {
        exchanges.create("fan", "FANOUT");
        exchanges.route("x", "#", "t");

        assertThat(refused(
                        exchanges.tryBind("b", "x", Map.of("topic", "t", "filter", "key = 'a' AND\n  nope(1)")),
                        Reason.INVALID_ARGUMENT))
                .contains("filter", "ine 2, column 3");
        refused(exchanges.tryBind("b", "x", Map.of()), Reason.INVALID_ARGUMENT);
        refused(exchanges.tryBind("b", "x", Map.of("topic", "missing")), Reason.NOT_FOUND);
        refused(exchanges.tryBind("b", "missing", Map.of("topic", "t")), Reason.NOT_FOUND);
        refused(exchanges.tryBind("b", "fan", Map.of("topic", "t", "pattern", "a")), Reason.INVALID_ARGUMENT);
        refused(
                exchanges.tryBind("b", "x", Map.of("topic", "t", "headers", Map.of("a", "b"))),
                Reason.INVALID_ARGUMENT);
        refused(exchanges.tryBind("b", "x", Map.of("topic", "t", "pattern", "a".repeat(2000))), Reason.TOO_LARGE);
        refused(exchanges.tryBind("t", "fan", Map.of("topic", "t")), Reason.IMMUTABLE_FIELD);
        refused(exchanges.tryBind("t", "x", Map.of("topic", "t", "pattern", "#", "etag", "old")), Reason.ETAG_MISMATCH);
        refused(api.put("/exchanges/x", Map.of("type", "DIRECT")), Reason.IMMUTABLE_FIELD);
        assertThat(ok(api.get("/bindings")).path("bindings").findValuesAsText("name"))
                .containsExactly("t");
    }

    @Test
    void aBindingReachesOnlyWhatItsAuthorMay() {
        api.createTopic("other", 1);
        api.createTopic("x", 1);
        Exchanges own = new Exchanges(api.granted("x", "PUBLISH", "CONSUME", "MANAGE"));

        refused(own.tryBind("b", "x", Map.of("topic", "other")), Reason.PERMISSION_DENIED);
        refused(
                new Exchanges(api.granted("#", "PUBLISH", "MANAGE")).tryBind("b", "x", Map.of("topic", "other")),
                Reason.PERMISSION_DENIED);
        own.bind("b", "x", Map.of("topic", "x"));
    }

    @Test
    void explainSaysWhereAMessageWouldGoAndWhy() {
        exchanges.create("hidden", "HEADERS");
        exchanges.route("x", "us.#", "us");
        List.of("large", "small", "secret").forEach(topic -> api.createTopic(topic, 1));
        exchanges.bind(
                "large", "x", Map.of("pattern", "eu.*", "topic", "large", "filter", "payload.n = 9007199254740993"));
        exchanges.bind("small", "x", Map.of("pattern", "#", "topic", "small", "filter", "payload.s < 5"));
        exchanges.bind("on", "x", Map.of("pattern", "#", "toExchange", "hidden"));
        exchanges.bind("secret", "hidden", Map.of("headers", Map.of("h", "v"), "topic", "secret"));
        String request = """
                {"message": {"subject": "eu.paid", "headers": {"h": "v"}, "json": {"n": 9007199254740993, "s": "é"}}}""";

        JsonNode whole = ok(api.post("/exchanges/x/explain", request));
        assertThat(Bodies.listOf(whole.path("topics"), String.class)).containsExactly("large", "secret");
        assertThat(whole.path("bindings")
                        .valueStream()
                        .map(each -> each.path("binding").asText() + " "
                                + each.path("result").asText()))
                .containsExactlyInAnyOrder(
                        "large ROUTED", "small FILTERED", "on ROUTED", "secret ROUTED", "us NO_MATCH");
        assertThat(whole.path("bindings").findValuesAsText("reason")).anyMatch(reason -> reason.contains("wrong type"));
        assertThat(ok(api.granted("x", "PUBLISH").post("/exchanges/x/explain", request))
                        .toString())
                .contains("large")
                .doesNotContain("secret");
        assertThat(ok(api.post("/exchanges/x/explain", Map.of()))
                        .path("unroutable")
                        .asBoolean())
                .isTrue();
        assertThat(exchanges.status("x").path("published").asInt()).isZero();
    }
}
