package io.cellbus.e2e.access;

import static io.cellbus.e2e.fixture.Bodies.grant;
import static io.cellbus.e2e.fixture.Bodies.text;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.e2e.fixture.Batches;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.restassured.response.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A token reaches what its grants name, and cannot widen them. */
class GrantsTest extends SharedCellTest {
    private static final Map<String, ?> ONE_MESSAGE = Map.of("messages", List.of(text("a")));

    @BeforeEach
    void createTopics() {
        api.createTopic("orders.eu", 1);
        api.createTopic("payroll", 1);
        api.subscribe("s", "orders.eu", Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"PUBLISH", "CONSUME", "MANAGE"})
    void anActionAllowsItsCallsAlone(String action) {
        api.publishTexts("orders.eu", List.of("a"));
        Map<String, ?> held = Map.of("ackIds", Seen.ackIds(api.take("s", 1)));
        Caller holder = api.granted("orders.*", action);

        allowedIf(action.equals("PUBLISH"), holder.tryPublish("orders.eu", List.of(text("b"))));
        allowedIf(
                action.equals("CONSUME"),
                holder.get("/topics/orders.eu/messages"),
                holder.get("/topics/orders.eu:dead:s/messages"),
                holder.call("s", "pull", Map.of()),
                holder.call("s", "extend", held),
                holder.call("s", "nack", held),
                holder.call("s", "ack", held));
        allowedIf(
                action.equals("MANAGE"),
                holder.put("/topics/orders.us", "{}"),
                holder.call("s", "seek", Map.of("offset", 0)),
                holder.put("/subscriptions/s2", Map.of("topic", "orders.eu")),
                holder.delete("/subscriptions/s"),
                holder.delete("/topics/orders.eu"));
    }

    @ParameterizedTest
    @CsvSource({
        "orders.*, orders.us, true",
        "orders.*, orders, false",
        "orders.*, orders.us.paid, false",
        "orders.*, ordersXus, false",
        "orders.#, orders, true",
        "orders.#, orders.us.paid, true",
        "*.us.#, orders.us.paid, true",
        "orders, orders2, false",
        "orders, Orders, false"
    })
    void aPatternMatchesWholeWords(String pattern, String topic, boolean matches) {
        api.createTopic(topic, 1);
        allowedIf(matches, api.granted(pattern, "PUBLISH").tryPublish(topic, List.of(text("a"))));
        assertThat(api.count(topic)).isEqualTo(matches ? 1 : 0);
    }

    @Test
    void eachBatchOfAStreamIsChecked() {
        Caller holder = api.granted("orders.*", "PUBLISH");
        assertThat(Batches.append(holder, Batches.of("payroll", Codec.NONE, Producer.NONE, Message.text("a")))
                        .getProblem()
                        .getReason())
                .isEqualTo("PERMISSION_DENIED");
        assertThat(api.count("payroll")).isZero();
    }

    @Test
    void listsShowOnlyWhatIsGranted() {
        api.subscribe("salaries", "payroll", Map.of());
        Caller holder = api.granted("orders.*", "CONSUME");
        assertThat(ok(holder.get("/topics")).findValuesAsText("name"))
                .containsExactlyInAnyOrder("orders.eu", "orders.eu:dead:s");
        assertThat(ok(holder.get("/subscriptions")).findValuesAsText("name")).containsExactly("s");
        allowedIf(
                false,
                holder.get("/topics/payroll"),
                holder.get("/subscriptions/salaries"),
                holder.call("salaries", "pull", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PUBLISH", "CONSUME", "MANAGE"})
    void anActionAllowsItsCallsOnAnExchangeAlone(String action) {
        api.createExchangeInto("orders.in", "orders.eu");
        Caller holder = api.granted("orders.*", action);

        allowedIf(
                true,
                holder.get("/exchanges/orders.in"),
                holder.get("/bindings/orders.in"),
                holder.post("/exchanges/orders.in/explain", "{}"));
        allowedIf(action.equals("PUBLISH"), holder.post("/exchanges/orders.in/messages", ONE_MESSAGE));
        allowedIf(action.equals("CONSUME"), holder.get("/topics/orders.in:exchange:unroutable/messages"));
        allowedIf(false, holder.put("/bindings/b", Map.of("exchange", "orders.in", "topic", "orders.eu")));
        allowedIf(
                action.equals("MANAGE"),
                holder.put("/exchanges/orders.new", "{}"),
                holder.delete("/bindings/orders.in"),
                holder.delete("/exchanges/orders.in"));
    }

    @Test
    void anotherExchangeAndItsBindingsAreOutOfReach() {
        api.createExchangeInto("orders.in", "orders.eu");
        api.createExchangeInto("staff", "payroll");
        Caller holder = api.granted("orders.*", "PUBLISH", "CONSUME", "MANAGE");

        assertThat(ok(holder.get("/exchanges")).findValuesAsText("name")).containsExactly("orders.in");
        assertThat(ok(holder.get("/bindings")).findValuesAsText("name")).containsExactly("orders.in");
        allowedIf(
                false,
                holder.get("/exchanges/staff"),
                holder.get("/bindings/staff"),
                holder.post("/exchanges/staff/explain", "{}"),
                holder.post("/exchanges/staff/messages", ONE_MESSAGE),
                holder.get("/topics/staff:exchange:inbox/messages"),
                holder.put("/bindings/tap", Map.of("exchange", "staff", "topic", "orders.eu")),
                holder.put("/bindings/feed", Map.of("exchange", "orders.in", "toExchange", "staff")),
                holder.put("/bindings/staff", Map.of("exchange", "orders.in", "topic", "orders.eu")),
                holder.delete("/bindings/staff"),
                holder.delete("/exchanges/staff"));
        assertThat(ok(api.get("/bindings/staff")).path("topic").asText()).isEqualTo("payroll");
    }

    @Test
    void onlyAWorkspaceAdminHandlesTokens() {
        Map<String, ?> everything = Map.of("grants", List.of(grant("#", "PUBLISH", "CONSUME", "MANAGE")));
        ok(api.put("/tokens/root", everything));
        for (Caller holder : List.of(
                api.granted("orders.#", "MANAGE"),
                api.granted("*", "MANAGE"),
                api.granted("#", "PUBLISH", "CONSUME"))) {
            allowedIf(
                    false,
                    holder.post("/tokens", everything),
                    holder.put("/tokens/root", everything),
                    holder.get("/tokens"),
                    holder.delete("/tokens/root"));
        }
    }

    @Test
    void aTokenIssuesNoGrantThatItLacks() {
        Caller manager = api.granted("#", "MANAGE");
        Map<String, ?> reader = Map.of("grants", List.of(grant("payroll", "CONSUME")));
        ok(manager.put("/tokens/narrow", Map.of("grants", List.of(grant("payroll", "MANAGE")))));
        allowedIf(false, manager.post("/tokens", reader), manager.put("/tokens/narrow", reader));
    }

    @Test
    void aWorkspaceAdminIsNoCellAdmin() {
        allowedIf(
                false,
                api.put("", "{}"),
                api.delete(""),
                api.in("unborn").put("", "{}"),
                api.request().get(api.url() + "/v1/workspaces"));
    }

    @Test
    void aDeadLetterTopicOpensNoOtherTopic() {
        Caller holder = api.granted("orders.*", "PUBLISH", "CONSUME", "MANAGE");
        api.subscribe("salaries", "payroll", Map.of());
        for (String target : List.of("payroll", "unborn")) {
            allowedIf(false, holder.put("/subscriptions/s", Map.of("topic", "orders.eu", "deadLetterTopic", target)));
        }
        refused(
                holder.put(
                        "/subscriptions/s", Map.of("topic", "orders.eu", "deadLetterTopic", "payroll:dead:salaries")),
                Reason.INVALID_ARGUMENT);
        refused(api.get("/topics/unborn"), Reason.NOT_FOUND);
    }

    @Test
    void aSubscriptionOnAnotherTopicCannotBeTakenOver() {
        api.subscribe("salaries", "payroll", Map.of());
        Caller holder = api.granted("orders.*", "CONSUME", "MANAGE");
        assertThat(holder.put("/subscriptions/salaries", Map.of("topic", "orders.eu"))
                        .statusCode())
                .isIn(403, 409);
        allowedIf(false, holder.delete("/subscriptions/salaries"));
        assertThat(ok(api.get("/subscriptions/salaries")).path("topic").asText())
                .isEqualTo("payroll");
    }

    private static void allowedIf(boolean allowed, Response... replies) {
        for (Response reply : replies) {
            if (allowed) {
                ok(reply);
            } else {
                refused(reply, Reason.PERMISSION_DENIED);
            }
        }
    }
}
