package io.cellbus.e2e.smoke;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.RoutingRpcs;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exchanges, bindings and the matching of subscriptions, which needs both services. */
class RoutingSmokeTest extends SharedCellTest {
    @BeforeEach
    void bind() {
        api.createTopic("all", 1);
        api.createTopic("large", 2);
        ok(routing.put("/exchanges/orders", Map.of()));
        ok(routing.put("/bindings/all", Map.of("exchange", "orders", "pattern", "order.#", "topic", "all")));
        ok(routing.put(
                "/bindings/large",
                Map.of("exchange", "orders", "pattern", "*.paid", "filter", "payload.total > 100", "topic", "large")));
    }

    @Test
    void anExchangeRoutesFiltersAndKeepsTheUnroutable() {
        publish(order("order.paid", 5), order("order.paid", 500), order("refund", 7));

        await("the copies").untilAsserted(() -> {
            assertThat(api.read("all", 0)).extracting(Seen::json).containsExactly(total(5), total(500));
            assertThat(api.count("large")).isEqualTo(1);
            assertThat(api.read("orders:exchange:unroutable", 0))
                    .extracting(Seen::subject)
                    .containsExactly("refund");
            assertThat(ok(routing.get("/exchanges/orders"))
                            .at("/status/unroutable")
                            .asLong())
                    .isEqualTo(1);
        });
        assertThat(ok(routing.get("/bindings")).path("bindings")).hasSize(2);
        ok(routing.delete("/exchanges/orders"));
    }

    @Test
    void headersRouteThroughASecondExchangeAndARefusedCopyIsDeadLettered() {
        ok(api.put("/topics/table", Map.of("compacted", true)));
        ok(routing.put("/exchanges/regions", Map.of("type", "HEADERS")));
        ok(routing.put("/bindings/on", Map.of("exchange", "orders", "pattern", "#", "toExchange", "regions")));
        ok(routing.put(
                "/bindings/eu", Map.of("exchange", "regions", "headers", Map.of("region", "eu"), "topic", "table")));
        refused(
                routing.put("/bindings/back", Map.of("exchange", "regions", "toExchange", "orders")),
                Reason.INVALID_ARGUMENT);

        publish(
                Map.of("headers", Map.of("region", "eu"), "key", "k", "text", "kept"),
                Map.of("headers", Map.of("region", "eu"), "text", "keyless"));

        await("the copies").untilAsserted(() -> {
            assertThat(api.readTexts("table")).containsExactly("kept");
            assertThat(api.readTexts("orders:exchange:dead")).containsExactly("keyless");
        });
    }

    @Test
    void aMessageIsExplained() {
        JsonNode explanation = ok(routing.post("/exchanges/orders/explain", Map.of("message", order("order.paid", 5))));

        assertThat(Bodies.listOf(explanation.path("topics"), String.class)).containsExactly("all");
        assertThat(explanation.findValuesAsText("result")).containsExactlyInAnyOrder("ROUTED", "FILTERED");
    }

    @Test
    void grpcServesExchanges() {
        try (Grpc grpc = new Grpc(routing)) {
            GetRequest request = GetRequest.newBuilder()
                    .setWorkspace(api.workspace())
                    .setName("orders")
                    .build();
            assertThat(grpc.call(RoutingRpcs.GET_EXCHANGE, request).getType()).isEqualTo(Exchange.Type.TOPIC);
        }
    }

    @Test
    void aSubscriptionMatchesSubjectsAndAFilter() {
        String filter = "payload.total * 1.5 > 100 AND REGEXP_LIKE(subject, '^order\\.')";
        api.subscribe("s", "all", Map.of("subjects", List.of("*.paid"), "filter", filter));
        api.publish("all", List.of(order("order.paid", 5), order("order.made", 500), order("order.paid", 600)));

        assertThat(api.take("s", 1)).extracting(Seen::json).containsExactly(total(600));
        assertThat(refused(
                        api.put("/subscriptions/bad", Map.of("topic", "all", "filter", "payload.total >")),
                        Reason.INVALID_ARGUMENT))
                .contains("Line 1, column");
    }

    @Test
    void theCommandLineAppliesAndShowsABinding(@TempDir Path directory) throws IOException {
        Path manifest = Files.writeString(directory.resolve("binding.yaml"), """
                kind: binding
                name: refunds
                exchange: orders
                pattern: refund.*
                topic: all
                """);

        assertThat(cellbus("apply", "-f", manifest).as(routing).succeeds()).contains("created");
        assertThat(cellbus("get", "bindings", "-o", "yaml").as(routing).succeeds())
                .contains("refund.*", "payload.total");
    }

    private void publish(Object... messages) {
        ok(api.post("/exchanges/orders/messages", Map.of("messages", List.of(messages))));
    }

    private static Map<String, ?> order(String subject, int total) {
        return Map.of("subject", subject, "json", total(total));
    }

    private static Map<String, Integer> total(int total) {
        return Map.of("total", total);
    }
}
