package io.cellbus.e2e.smoke;

import static io.cellbus.e2e.fixture.Replies.ok;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Events;
import io.cellbus.e2e.fixture.Eventually;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import io.cellbus.sql.cases.CaseFile;
import io.restassured.response.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any path through the planner or the engine may need reflection, so streaming-svc runs every case of libs/sql. */
class StreamingSmokeTest extends SharedCellTest {
    private SqlCalls sql;

    @BeforeEach
    void connect() {
        sql = new SqlCalls(api, streaming);
    }

    static Stream<Named<CaseFile>> caseFiles() throws IOException {
        return CaseFile.readAll(Child.PROJECT.resolve("libs/sql/src/test/resources/queries")).stream()
                .map(file -> Named.of(file.name(), file));
    }

    @ParameterizedTest
    @MethodSource("caseFiles")
    void eachCaseHoldsAdHoc(CaseFile file) {
        file.streams().forEach(this::fill);
        SoftAssertions.assertSoftly(softly -> file.cases().stream()
                .filter(given -> given.bounded() && given.outcome() != CaseFile.Outcome.PLAN)
                .forEach(given -> softly.check(() -> check(given, sql.run(given.sql())))));
    }

    private static void check(CaseFile.Case given, Response reply) {
        if (given.outcome() == CaseFile.Outcome.ERROR) {
            assertThat(Bodies.parse(reply).path("detail").asText())
                    .as(given.sql())
                    .contains(given.expected());
            return;
        }
        assertThat(reply.statusCode())
                .as("%s%n%s", given.sql(), reply.asString())
                .isEqualTo(200);
        var rows = assertThat(Bodies.parse(reply).get("rows")).as(given.sql());
        if (given.ordered()) {
            rows.containsExactlyElementsOf(rowsOf(given));
        } else {
            rows.containsExactlyInAnyOrderElementsOf(rowsOf(given));
        }
        // A parsed number may have lost digits.
        given.expected()
                .forEach(row ->
                        assertThat(new String(reply.asByteArray(), UTF_8)).contains(row));
    }

    @ParameterizedTest
    @MethodSource("caseFiles")
    void eachCaseHoldsAsASavedQuery(CaseFile file) {
        file.streams().forEach(this::fill);
        Map<String, CaseFile.Case> running = new LinkedHashMap<>();
        for (CaseFile.Case given : file.cases()) {
            String name = "line" + given.line();
            if (given.continuous() && given.outcome() == CaseFile.Outcome.ERROR) {
                check(given, sql.putQuery(name, given.sql(), name));
            } else if (given.continuous() && given.outcome() == CaseFile.Outcome.OK) {
                ok(sql.putQuery(name, given.sql(), name));
                running.put(name, given);
            }
        }
        running.forEach((name, given) -> Eventually.await(name).untilAsserted(() -> {
            assertThat(sql.status(name).path("lag").asInt()).isZero();
            assertThat(compacted(name)).as(given.sql()).containsExactlyInAnyOrderElementsOf(rowsOf(given));
        }));
    }

    private static List<JsonNode> rowsOf(CaseFile.Case given) {
        return given.expected().stream().map(Bodies::parse).toList();
    }

    private List<JsonNode> compacted(String topic) {
        Map<String, JsonNode> rows = new HashMap<>();
        for (JsonNode message :
                ok(api.get("/topics/" + topic + "/messages?limit=10000")).get("messages")) {
            rows.compute(message.path(message.has("key") ? "key" : "offset").asText(), (_, _) -> message.get("json"));
        }
        return List.copyOf(rows.values());
    }

    private void fill(CaseFile.Input stream) {
        Map<String, Object> body = new HashMap<>(stream.options());
        body.remove("table");
        body.putAll(Map.of("topic", stream.name(), "columns", stream.columns(), "idleTimeout", "0.5s"));
        body.computeIfPresent(
                "lateness", (_, time) -> Duration.parse("PT" + time).toMillis() / 1000.0 + "s");
        ok(api.put("/topics/" + stream.name(), Map.of("compacted", stream.isTable())));
        ok(streaming.put("/streams/" + stream.name(), body));
        if (!stream.messages().isEmpty()) {
            api.publish(
                    stream.name(),
                    stream.messages().stream().map(StreamingSmokeTest::message).toList());
        }
    }

    private static Map<String, Object> message(CaseFile.Sent sent) {
        Map<String, Object> message = new HashMap<>(sent.fields());
        message.keySet().retainAll(Set.of("key", "subject"));
        message.put("headers", sent.headers());
        message.putAll(sent.isTombstone() ? Map.of("tombstone", true) : Bodies.text(sent.payload()));
        return message;
    }

    @Test
    void aStreamFromASchemaIsExplainedAndWatched() {
        String total = "SELECT SUM(a) AS total FROM s";
        ok(api.put("/schemas/s", Map.of("definition", SqlCalls.json("{'properties': {'a': {'type': 'integer'}}}"))));
        ok(api.put("/topics/s", Map.of("schema", "s")));
        ok(streaming.put("/streams/s", Map.of("topic", "s")));
        ok(sql.putQuery("q", total, "out"));
        assertThat(sql.rows("EXPLAIN " + total)).isNotEmpty();

        try (Events own = sql.watch(Map.of("sql", total));
                Events saved = Events.get(streaming, "/sql/live?query=q")) {
            assertThat(List.of(own, saved))
                    .allSatisfy(
                            events -> assertThat(events.changes(1).getFirst()).contains("{'total':null}"));
            sql.publish("s", "{'a': 7}");
            assertThat(List.of(own, saved))
                    .allSatisfy(
                            events -> assertThat(events.changes(1).getFirst()).contains("{'total':7}"));
        }
        assertThat(ok(streaming.get("/queries")).path("queries")).hasSize(1);
        ok(streaming.delete("/queries/q"));
        ok(streaming.delete("/streams/s"));
    }
}
