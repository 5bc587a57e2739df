package io.cellbus.e2e.routing;

import static io.cellbus.e2e.fixture.Replies.ok;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Eventually;
import io.restassured.response.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A token's REST calls about exchanges: {@code routing} reaches routing-svc, and {@code pubsub} pubsub-svc. */
record Exchanges(Caller routing, Caller pubsub) {
    Exchanges(Caller cell) {
        this(cell, cell);
    }

    static Map<String, Object> about(String subject, String text) {
        return Map.of("subject", subject, "text", text);
    }

    void create(String name, String type) {
        ok(routing.put("/exchanges/" + name, Map.of("type", type)));
    }

    Response tryBind(String name, String exchange, Map<String, ?> settings) {
        Map<String, Object> body = new HashMap<>(settings);
        body.put("exchange", exchange);
        return routing.put("/bindings/" + name, body);
    }

    void bind(String name, String exchange, Map<String, ?> settings) {
        ok(tryBind(name, exchange, settings));
    }

    /** Makes a topic, and a binding of the same name to it. */
    void route(String exchange, String pattern, String topic) {
        pubsub.createTopic(topic, 1);
        bind(topic, exchange, Map.of("pattern", pattern, "topic", topic));
    }

    Response tryPublish(String exchange, List<?> messages) {
        return pubsub.post("/exchanges/" + exchange + "/messages", Map.of("messages", messages));
    }

    void publish(String exchange, List<?> messages) {
        ok(tryPublish(exchange, messages));
    }

    JsonNode status(String exchange) {
        return ok(routing.get("/exchanges/" + exchange)).path("status");
    }

    /** Its status once it has routed all that it took. */
    JsonNode drained(String exchange) {
        return Eventually.await(exchange + " to drain")
                .until(() -> status(exchange), status -> status.path("lag").asLong() == 0);
    }

    JsonNode awaitWaitingTarget(String exchange) {
        return Eventually.await("a target of " + exchange + " to wait")
                .until(() -> status(exchange).path("waiting"), waiting -> !waiting.isEmpty())
                .get(0);
    }
}
